// What the tools never show: whatever they read goes to a gateway, and one model must not find another's answer.

const SECRET = "This path may hold secrets, so it is not available. Go on without it.";
export const OWN_FILE = "This file is a record of agent runs, so it is not available. Use the other files.";
const BINARY = "This file is binary, or not UTF-8 text. Only text files can be read.";

const SECRET_NAMES = [
  /^\.env|\.env$|\.env\.(?:local|dev|development|prod|production|staging|test)$|^\.dev\.vars/,
  /^\.(?:git|hg|svn|ssh|aws|azure|gnupg|kube|docker|password-store)$/,
  /^[._](?:netrc|npmrc|yarnrc\.yml|pypirc|pgpass|my\.cnf|htpasswd|git-credentials|s3cfg|boto|vault-token|\w*_history)$/,
  /^id_(?:rsa|dsa|ecdsa|ed25519)(?:[_-][\w-]+)?$/,
  /\.(?:key|p8|p12|pfx|ppk|jks|keystore|kdbx|keytab|tfvars|tfstate|kubeconfig)$/,
  /^(?:\.?(?:credentials?|secrets?)|kubeconfig|shadow)$/,
  /(?:^|[._-])(?:credentials?|secrets?)(?:\.\w+)?\.(?:json|ya?ml|toml|ini|xml|txt|csv|properties|conf|cfg|db)$/,
  /^(?:client_secret.*|service[_-]?account.*|auth|tokens?)\.json$/,
];
/** What editors and people add to a copy, and what Windows ignores at the end of a name. */
const COPY_SUFFIX = /(?:\.(?:bak|backup|old|orig|save|swp|\d{1,8})|[~. ]|::\$data){1,4}$/;

/** `path` is relative to the root. Case is ignored, as many file systems ignore it. */
export function refusalByName(path: string): string | undefined {
  const names = path.toLowerCase().split(/[/\\]/);
  const isSecret = (name: string): boolean => SECRET_NAMES.some((pattern) => pattern.test(name));
  if (names.some((name) => isSecret(name.replace(COPY_SUFFIX, "")))) return SECRET;
  return /\.findings\.jsonl(?:\.gz)?$/i.test(path) ? OWN_FILE : undefined;
}

const MARKED_BYTES = 300;
const OWN_MARK = /decision-tracer: ?(?:baseline|recording|findings|report)/;
const EVENT_NAME =
  /"event": ?"(?:(?:chain|llm|chat_model|tool|retriever|agent)_\w+|text|interrupt|custom|events_lost|seal)"/;

/** Judges a file by its first bytes. */
export function refusalByContent(head: Buffer): string | undefined {
  if (OWN_MARK.test(head.toString("latin1", 0, MARKED_BYTES)) || startsWithEvent(head)) return OWN_FILE;
  if (head.includes(0)) return BINARY;
  return holdsPrivateKey(head) ? SECRET : undefined;
}

/** The first line can be far longer than the head, so it is not parsed. */
function startsWithEvent(head: Buffer): boolean {
  const line = /^\s*(\{[^\n]*)/.exec(head.includes('"payload":') ? head.toString() : "")?.[1] ?? "";
  const hasStep = /"step": ?\d/.test(line) || line.startsWith('{"event"');
  return hasStep && EVENT_NAME.test(line) && line.includes('"payload":');
}

/** A header with key material after it: code that only names the header stays readable. */
const PRIVATE_KEY =
  /BEGIN [A-Z\d ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}(?:[^;(){}]{0,200}?[A-Za-z\d+/]{40}|\r?\n[\w+/=]{4})/;

export function holdsPrivateKey(bytes: Buffer): boolean {
  if (bytes.includes("PuTTY-User-Key-File-") && bytes.includes("Private-Lines:")) return true;
  if (bytes.includes("AGE-SECRET-KEY-1")) return true;
  return bytes.includes("PRIVATE KEY") && PRIVATE_KEY.test(bytes.toString("latin1"));
}
