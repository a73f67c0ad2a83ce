// Where a credential stands in a log, and what one looks like where nothing says so.

/**
 * How far the secret reaches from the end of a match. A `value` is a quoted string, an object, a list or a bare word; `inner`
 * is an object whose opening bracket ends the match; `group` is the pattern's last group, which ends the match. A `diff`
 * and a `document` can go on for many lines.
 */
export type Extent =
  'value' | 'inner' | 'group' | 'query' | 'url-path' | 'sentence' | 'random' | 'pem' | 'diff' | 'document';

export interface Place {
  /** Cheap to look for, and in the text however that is escaped. Most text holds none, and is left at once. */
  hint: RegExp;
  pattern: RegExp;
  extent: Extent;
}

const SECRET_WORD = String.raw`pass(?:word|wd|phrase|code)|pwd?|secret|token|credentials?|cookie|signature|authorization|jwt|assertion|(?:secret|session)[-_]?id|(?:api|access|private|secret|encryption|account|shared|license|signing|auth|certificate|master)[-_ ]?key(?:[-_]?id)?|key[-_]?data`;
const SHORT_WORD = '(?:pass|pin|otp|dsn|auth|creds|sig|psk)';
// V8 skips ahead to a pattern's first letters, but not past a look-behind before them. So these come after their words.
const KEY = `(?:${SECRET_WORD}|${SHORT_WORD}(?<![a-z]${SHORT_WORD}))`;
const KEY_HINT =
  /pass|pw(?:d|\b)|secret|token|cred|cookie|sig|auth|pin|otp|dsn|psk|jwt|assert|session|(?:[ist]|te|on|ed|se|ng|er)[-_ ]?key|key[-_]?data/;
/** Under such a key these are settings and measurements. */
const NO_SECRET = String.raw`(?!"?(?:true|false|null|nil|<nil>|(?:[\d.]+(?:[nuµm]?s|m|h))+)(?![^\s",;}\])]))`;
/** In a sentence, what follows "token:" is mostly the next part of an error. A word with a digit or a sign in it is not. */
const NO_PLAIN_WORD = String.raw`(?=[^\s"]{0,99}[\d!#$%^*+=@])(?=[^\s"]{6})(?![^\s"]{0,99}:(?:\s|$)|\d{1,5}(?:[/\s"]|$)|[*&]\w+\.)`;

/** What stands between a key and its value. */
const ASSIGNED = String.raw`["']? ?=>? ?(?![=>]|(?:Bearer|Basic) )|>(?=[^\s<]+</)|["'] ?: ?(?=["'[{\d])|: ?(?=["'[])`;
const IN_SENTENCE = String.raw`(?=[: ])(?<!system:[\w:.-]{1,200})(?:: ?| (?:is|was) )${NO_PLAIN_WORD}`;

/** The names of objects follow, which can look random. Any other server can have an `/api/v1` too. */
const KUBERNETES_PATH = String.raw`/api/v1/(?:watch/)?(?:namespaces|nodes|pods|services|endpoints|events|secrets|configmaps|serviceaccounts|persistentvolume|replicationcontrollers|resourcequotas|limitranges|podtemplates|componentstatuses)|/apis/(?:apps|batch|autoscaling|policy|extensions|[a-z\d-]+\.[a-z\d.-]+)/v\d`;

export const SECRET_KEY = new RegExp(`${KEY}$`, 'i');

const place = (hint: RegExp, extent: Extent, source: string | RegExp, flags = ''): Place => ({
  hint,
  pattern: new RegExp(source, `g${flags}`),
  extent,
});

export const PLACES: readonly Place[] = [
  // A URL's user and password, also as Go's MySQL driver takes them; its query; and a path that is a key in itself.
  place(/@|u0040/, 'group', /:\/\/((?:[^\s/"@]*|[^\s/":[]*:(?!\d+\/)[^\s"]{0,300}?)(?:@[^\s/"@]*)*)(?=@)/),
  place(/@|u0040/, 'group', /:\/\/(?<!https?:\/\/)([^\s/":[]*:\d+\/[^\s"]{0,300})(?=@)/),
  // Without a scheme, only what follows tells them from a user's name such as `oidc:ann@example.com`.
  place(
    /@(?!sha\d|v\d)[\w.-]+(?::\d|\\*\/|\.\d+\b)/,
    'group',
    /:((?!\/)[^\s",]{1,100})(?=@(?!sha\d|v\d)(?:[\w.-]+:\d{2,5}\b|[\w.-]+\.[a-z]+\/|(?:\d+\.){3}\d))/,
  ),
  // What Go takes for a port or a network when a password has a sign in it.
  place(/after host/, 'group', /invalid port ":(?!\d{1,5}[,/])([^"\n]+)(?=" after host)/),
  place(/for network/, 'group', /for network '([^\n]{1,300}?)(?=(?:@[^\s@]*)?' unknown)(?<=:[^\n]{0,300})(?=@)/),
  place(/@(?:tcp|unix|\\*\/)/, 'group', /(?<![^\s"'`=(])(?!\w+:\/\/)([\w.-]+:[^\s"]{0,300}?)(?=@(?:tcp\(|unix\(|\/))/),
  place(/\?(?!timeout=\d+s\\*")/, 'query', /(?<=[\w/~-])\?(?=[\w.~[-])/),
  place(/:\\*\/\\*\//, 'url-path', String.raw`\bhttps?://[^\s/"]{1,300}(?!${KUBERNETES_PATH})(?=/)`),

  // Keys, flags and headers.
  place(KEY_HINT, 'value', `${KEY}(?:${ASSIGNED}|${IN_SENTENCE})${NO_SECRET}`, 'i'),
  // A variable's name can have the word anywhere.
  place(
    /(?:_key|pass|pw|secret|token|salt)\w*(?:=|\\+u003d)/,
    'value',
    String.raw`(?:_KEY|PASS(?:WORD)?|PW|SECRET|TOKEN|SALT)S?(?:_?\d+|_[A-Z\d_]{1,40})?(?<!_(?:FILE|PATH|DIR|NAME|NAMESPACE|TTL))=(?!=)${NO_SECRET}`,
  ),
  place(
    /pass/,
    'value',
    /pass(?:word|wd|phrase): ?(?![\s"]|(?:YES|NO)\)|(?:[a-z]+ed|unable|invalid|error|context|not?|cannot|open) )/,
    'i',
  ),
  place(/pass|token|key/, 'value', /(?:\b(?:password|passphrase|token|api key)|identified by) (?=["'])/, 'i'),
  place(/pass|token/, 'value', String.raw`\b(?:password|token) (?![\w.-]*[/=:(])${NO_PLAIN_WORD}`, 'i'),
  place(
    /--[a-z]/,
    'value',
    String.raw`--[\w-]{0,60}${KEY}(?: |"(?:, ?| )(?="))(?!"?-|(?:is|was|and|or|flag|must|to|requires|can|cannot|in|for|with) )`,
    'i',
  ),
  place(/--[a-z]/, 'value', String.raw`invalid argument (?="[^\n]{0,2000}?" for "--[\w-]{0,60}${KEY}")`, 'i'),
  place(
    KEY_HINT,
    'value',
    String.raw`name(?:":\s?|=)"[\w.-]*(?:${KEY}|_key)",?\s*"?(?:variable-)?value(?:":\s?|=)`,
    'i',
  ),
  place(/token|secret|key/, 'value', /(?:Token|Secret):(?=\w)|\bX-[\w-]{0,40}(?:Token|Secret|Key): /),
  place(/k8s\.io\./, 'group', /bearer\.authorization\.k8s\.io\.([\w-]+)/),
  place(/bearer|basic/, 'group', /\b(?:[Bb]earer|Basic) ((?![a-z]+\b(?![\d_.~+/=-]\w)|[A-Z][a-z]+\b)[\w.~+/=:-]{6,})/),
  place(
    /authorization|cookie/,
    'group',
    /\b(?:Authorization(?:: |=(?=\w+ ))|(?<![ a-z] )authorization: (?=\w+ \S*\d)|[Cc]ookie: (?=\S+=))((?:(?! [IWEF]\d{4} \d\d:)[^\n"'])+)/,
  ),
  place(
    /header/,
    'value',
    /(?:header field value|[Hh]eaders?(?<!FLAG: --[\w-]{1,60})(?::|=| value)) ?(?=["[{]|map\[|http\.Header)/,
  ),
  place(/ -u |[-_]user[ =]/, 'group', /(?: -u |--user[ =]|ETCDCTL_USER=)["']?(?!system:)([^\s:"']+:[^\s"']+)/),
  place(/-h /, 'group', / -H ["'](?!Accept|User-Agent|Content-Type)[\w-]+: ([^\n"']+)/),
  place(
    /command|cmd|args|exec/,
    'value',
    /\b(?:[Cc]ommand|cmd)(?:=|"?: ?(?=\[))|\b(?:[Aa]rgs: ?|(?:exec|cmd|[Cc]ommand) )(?=\[)|\b(?:exec:|cmd|[Cc]ommand) (?="[^\s"]+ |'[^\s']+ )/,
  ),
  place(/command: /, 'group', /\b[Cc]ommand: [\w./-]+ (-(?:(?! [IWEF]\d{4} \d\d:)[^\n"])+)/),

  // What a validator or a decoder quotes of an object, but for a misspelt choice of an enumeration.
  place(
    /value/,
    'value',
    /alue(?:(?<=(?:Invalid|Duplicate) value): |(?<=Unsupported value): (?!"(?:[A-Z][a-z]{1,12}){1,3}": supported)|(?<=\b[Ii]nvalid value) (?=")|(?<=\bValue)"?:\s*(?!\s)|(?<=\bvalue):(?=")|(?<=[[ ,]value)[:=](?=[^\s=]))/,
  ),
  place(
    /parsing|parse|unmarshal|convert/,
    'value',
    /(?:strconv\.\w+: parsing|unable to parse quantity|cannot (?:parse|convert)) (?=")|cannot unmarshal (?:number (?=[\d-])|string (?=")|!!\w+ (?=`))/,
  ),
  place(/expected/, 'value', /\bexpected (?:string|numeric|boolean|map|list)[^\n,]{0,20}, got (?=[\d"&{[]|map\[)/),
  place(
    /in body/,
    'value',
    /in body [^\n"]{0,200}?(?::|got) (?="(?!(?:string|number|integer|boolean|array|object|null)"))/,
  ),
  place(/\.\.\.\|/, 'group', /\.\.\.\|([^]{1,300}?)(?=\|\.\.\.|$)/),
  place(/is missing in/, 'document', /Object '\w+' is missing in '/),
  place(/ \.\.\.\)/, 'group', /' \(([\da-f]{8,})(?= \.\.\.\))/),
  // The difference between two objects, in JSON or as go-cmp prints it; and a line of one that is quoted alone.
  place(/may not change|@@ -/, 'diff', /may not change fields other than|@@ -\d+,\d+ \+\d+,\d+ @@/),
  place(/[-+] {2,}\\*"/, 'group', /^\t?[-+] {2,}(?:"[^"\n]*": *)?"([^\n]*)(?=",?$)/, 'm'),
  place(/ (?:\t|\\+t)|\u00a0/, 'group', /^\t?[-+ ] \t+(?:"[^"\n]*": *|\w+: *)?"([^\n]*)(?=",$)/, 'm'),

  // Patches, bodies and objects, in JSON and as Go prints them.
  place(/patch|body/, 'value', /\b(?:[Pp]atch|[Bb]ody)(?:[:=] ?| )(?="?(?:\{"|\[\{)|"k8s)/),
  place(/"op\\*"/, 'value', /"op": ?"\w+",(?: ?"path": ?"[^"]*",)? ?"value": ?/),
  place(
    /data\\*"|object\\*"|env\\*"|spec\\*"|configuration\\*"/,
    'value',
    /"(?:stringData|binaryData|re(?:quest|sponse)Object|env|spec|[\w./]*last-applied-configuration|data(?![^]{0,1000}?(?:[IWEF]\d{4} \d\d:|Trace\[|"(?:result|auditID|stage|level|log|message|msg)")))": ?(?="?[{[])/,
  ),
  // An export that flattens an event gives each value of a body a key of its own.
  place(
    /object[._]|payload[._]re/,
    'value',
    /(?:[Rr]e(?:quest|sponse)_?[Oo]bject|protoPayload[._]re(?:quest|sponse))[._][^"\n]{1,500}": ?/,
  ),
  place(/meta:/, 'inner', /&?[\w.]\{(?=(?:Type|Object)Meta:(?![^\n]{0,80}ListMeta))/),
  place(
    /map\[|\[\](?:byte|uint8)|env:/,
    'inner',
    /(?:map\[string\](?:interface \{\}|[\w[\].]{1,30})|\[\](?:byte|uint8))\{|(?:[Dd]ata|[Ee]nv|spec):\s?map\[(?!string\])|\b[Ee]nv:\[(?=\{)/,
  ),
  place(/\[\d+ \d+ \d/, 'group', /\[((?:\d{1,3} ){5,}\d{1,3}|(?<=Raw:\[)[\d ]+)(?![\d.])/),
  // kine's arguments, and the dump of a body in protobuf.
  place(/slow sql/, 'group', /Slow SQL(?:(?!Slow SQL)[^\n]){0,4000}? : \[([^"\n]*)(?=\])/),
  place(/ {2}\|/, 'group', /\b[\da-f]{8} {2}((?:[\da-f]{2} {1,50}){1,16}\|[^\n]{1,16}\|)/),

  // JSON Web Tokens; bootstrap tokens; those of OpenShift, EKS, k3s, Google, GitHub, GitLab, Slack, Vault, Stripe and AWS.
  place(/eyj/, 'group', /\b(eyJ[\w-]{8,}(?:\.[\w-]*){0,4})/),
  place(/\.[a-z\d]{16}\b/, 'group', /(?<![\w.-])(?![a-z.]{23}|.{7}[\da-f]{16})([a-z\d]{6}\.[a-z\d]{16})(?![\w-]|\.\w)/),
  place(
    /sha256~|k8s-aws|::|ya29|gh[pousr]_|_pat_|glpat|xox|hv[sb]\.|_live_|a[ks]ia|aiza/,
    'group',
    /\b((?:sha256~|k8s-aws-v1\.|K10[\da-f]{64}::\w+:|ya29\.|gh[pousr]_|github_pat_|glpat-|xox[abprs]-|hv[sb]\.|[sr]k_live_|AIza)[\w.-]{8,}|A[KS]IA[A-Z\d]{16})/,
  ),
  place(
    /-----begin/,
    'pem',
    /-----BEGIN [A-Z ]{1,40}-----(?:(?:(?!-----)[^]){0,30000}(?=-----END )|(?:\s[A-Za-z\d+/=]{16,})+)/,
  ),
  // Any word that is made like a password, in a sentence that speaks of one.
  place(
    /pass|secret|token|cred|key|jwt|bearer|base64/,
    'sentence',
    /(?:pass(?:word|wd|phrase)|secret|token|credential|\bkey|jwt|bearer|base64)(?![a-z/-]|[A-Z])/,
    'i',
  ),
  // Base64 and its like. Capitals are quick to find, and the group then reaches back to the start of their word.
  place(
    /(?<![a-z\d+])[a-z\d+]{16}/,
    'random',
    /[A-Z](?:[a-z\d_+/-]{0,15}[A-Z]){3}[\w+/-]*={0,2}(?<=([\w+/-]{24,}={0,2}))/,
  ),
  place(/==/, 'random', /==(?!=|[\w"]\w)(?<=(?<![\w-])([A-Za-z\d+/]{6,}==))/),
];
