// Which words are public. All others are replaced, so a word that is missing here costs legibility and never privacy.

/** In lower case, with a space between them. The build makes it from the `vocabulary` folder and our own rules. */
declare const VOCABULARY: string;

const MONTH = 'Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec';
/** What lies between the colons and dots of a time, also in the name of a rotated file. */
export const TIME_PIECE = String.raw`\d{4}-\d\d(?:-\d\d)?(?:[T-]\d\d(?:-?\d\d){0,2}Z?)?|\d{8}(?:[T-]\d{4,6}Z?)?`;
/** Twelve digits are an AWS account, more than 64 bits a Google user, and four numbers with dashes between them an address. */
const NUMBER = new RegExp(
  `^(?:${[
    String.raw`(?!\d{12}$)\d{1,20}|\d{1,9}(?:Z|-\d{1,9}|e-?\d\d?)|${TIME_PIECE}|\d\d-(?:${MONTH})-\d{4}`,
    String.raw`(?:\d{1,12}(?:(?:[nuµμm]|Âµ)?s|m|h|d|[kKMGT]i?B?|B))+\d{0,3}`,
    String.raw`0x[\da-f]{1,12}|(?:v|go)\d{1,3}(?:(?:alpha|beta|rc)\d{1,2})?|\d{1,3}-(?:alpha|beta|rc|gke|eks(?:-[\da-f]{6,7})?)`,
    String.raw`(?:k3s|rke2r)\d|raft20\d\d|[A-Za-z]`,
  ].join('|')})$`,
);
const CAMEL_CASE_JOINT = /(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])/;
/** Any random string can be cut into public words of two letters. */
const SHORT_PART = /^(?:To|Of|In|Is|By|On|Or|At|As|No|Up|ID|IP|CA|V\d)$/;

export class Vocabulary {
  private readonly words = new Set(VOCABULARY.split(' '));

  /**
   * A label is a run of letters and digits with single dashes in it. One with a dash must be known whole, since `prod-db` and
   * `worker-1` are names though their parts are not.
   */
  has(label: string): boolean {
    if (NUMBER.test(label) || this.words.has(label.toLowerCase())) return true;
    const parts = label.includes('-') ? [] : label.split(CAMEL_CASE_JOINT);
    return (
      parts.length > 1 &&
      parts.every((part) => (part.length > 2 ? this.words.has(part.toLowerCase()) : SHORT_PART.test(part)))
    );
  }
}
