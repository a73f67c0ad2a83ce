// Cuts text into the entries of the vocabulary, the way that server/src/export/redaction/vocabulary.ts looks them up.

const LABEL = /[A-Za-z\d]+(?:-[A-Za-z\d]+)*/g;
const DOMAIN = /(?<![\w-])[a-z][a-z\d-]*\.(?:com|org|net|io|dev|in)(?![\w-])/g;
const CAMEL_CASE_JOINT = /-|(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])/;
const RANDOM = /^(?=.*\d)[\da-f-]{7,}$|\d[a-z]+\d+[a-z]+\d|^.{61}|^\d/i;

/**
 * In lower case: each word whole and in its parts, and each domain.
 * @param {string} text
 */
export function wordsOf(text) {
  const labels = (text.match(LABEL) ?? []).filter((label) => !RANDOM.test(label));
  const parts = labels.flatMap((label) => label.split(CAMEL_CASE_JOINT)).filter((part) => !RANDOM.test(part));
  return [...labels, ...parts, ...(text.match(DOMAIN) ?? [])].map((word) => word.toLowerCase());
}
