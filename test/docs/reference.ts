// Writes the text of docs/diagnostics.md. A diagnostic links to the line `### CODE`, so each code has exactly one.
import { RULES } from '../../server/src/components/components';
import { EDITOR_CODES } from '../../server/src/features/codes';
import { CAUSES } from '../../server/src/formats/causes';
import { KINDS } from '../../server/src/incidents/kinds';
import { NOTICES } from '../../server/src/model/notices';
import { ETCD } from '../../server/src/components/etcd';
import { capitalize } from '../../server/src/common/words';

const INTRODUCTION = `# Reference of codes

Every code that a report or the editor gives, with what it means and what to check. The severities here are those of a
report. In the editor, the root cause of an episode that did harm is an error, and other messages are warnings at most. The setting
\`apiserverLog.severities\` regrades any code or turns it off.

\`npm run reference\` writes this page from the source, so make changes there.`;

const SEVERITY_WORDS = { error: 'Error', warning: 'Warning', info: 'Information' };

const paragraphs = (...parts) => parts.flat().filter(Boolean).join('\n\n');
const section = (code, ...parts) => paragraphs(`### ${code}`, ...parts);
const sections = (texts) => Object.entries(texts).map(([code, text]) => section(code, text));
const bullets = (items) => items.map((item) => `- ${item}`).join('\n');
const row = (cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
const table = (head, rows) =>
  rows.length > 0 && [row(head), `|${'---|'.repeat(head.length)}`, ...rows.map(row)].join('\n');
const meaningsTable = (head, meanings = {}) =>
  table(
    [head, 'Meaning'],
    Object.entries(meanings).map(([name, meaning]) => [`\`${name}\``, meaning]),
  );

function describeSeverity({ severity, minCount, isNormalAtStartUp, isMildAtStartUp }) {
  return [
    SEVERITY_WORDS[severity],
    minCount > 1 && ` from ${minCount} lines in ten minutes`,
    isNormalAtStartUp ? ', except at start-up' : minCount > 1 && ', and otherwise information',
    isMildAtStartUp && ', or information for a few lines at start-up',
  ]
    .filter(Boolean)
    .join('');
}

function describeRule(rule) {
  const { code, title, explanation, meanings, checks } = rule;
  const text = `${describeSeverity(rule)}. ${title}. ${explanation}`;
  return section(code, text, meaningsTable('Message', meanings), bullets(checks));
}

/** A rule that has the name of a kind matches that kind's lines, and the two share a section. */
function describeKind({ name, reference: { explanation, check, causes } }, rules) {
  const rule = rules.find(({ code }) => code === name);
  const ofLines = rule && `Its lines are a finding too. ${describeSeverity(rule)}. ${rule.explanation}`;
  return section(name, explanation, ofLines, meaningsTable('Cause', causes), bullets([check]));
}

export function writeReference() {
  const raised = RULES.filter(({ severity }) => severity in SEVERITY_WORDS);
  const messages = raised
    .filter(({ code }) => !KINDS.some(({ name }) => name === code))
    .sort((a, b) => (a.code < b.code ? -1 : 1));
  const isOfEtcd = (rule) => ETCD.rules.includes(rule);
  const page = paragraphs(
    INTRODUCTION,
    '## Traces, webhooks and audit events',
    sections(EDITOR_CODES),
    '## Incidents',
    KINDS.map((kind) => describeKind(kind, raised)),
    '## Why a call failed',
    "These causes serve for any peer: a webhook, etcd, an aggregated API, a KMS plugin, an OIDC issuer or a kubelet. The checks here are a webhook's.",
    table(
      ['Cause', 'Meaning', 'What to check'],
      CAUSES.map(({ code, words, check }) => [`\`${code}\``, capitalize(words), check]),
    ),
    '## Findings about clients',
    KINDS.flatMap(({ reference }) => sections(reference.codes ?? {})),
    '## Notices',
    'A notice says what limits the result.',
    sections(NOTICES),
    "## The apiserver's messages",
    'Lines with one code and subject are one finding. Lines that follow a signal to stop raise nothing.',
    messages.filter((rule) => !isOfEtcd(rule)).map(describeRule),
    "## etcd's messages",
    'zap drops most repeats past 100 a second, so counts in a storm are lower bounds.',
    messages.filter(isOfEtcd).map(describeRule),
    '## Harmless messages',
    'These raise nothing, and their hover says why.',
    table(
      ['Message', 'Why it is harmless'],
      RULES.filter(({ severity }) => severity === 'harmless').map(({ title, explanation }) => [title, explanation]),
    ),
  );
  return `${page}\n`;
}
