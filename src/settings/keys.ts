// The Ed25519 keys that seal and verify traces. They come from the user, never from a trace.
import { createPrivateKey, createPublicKey, generateKeyPairSync, hash, type KeyObject } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { DecisionTracerError } from "../errors/decision-tracer-error.js";
import { messageOf } from "../errors/message-of.js";
import { makeFolder } from "./make-folder.js";

export interface Key {
  key: KeyObject;
  /** The start of the public key's SHA-256, to tell keys apart. It proves nothing. */
  id: string;
}

export interface KeyPairFiles {
  private_key_file: string;
  public_key_file: string;
  key_id: string;
}

export const SIGNING_KEY_VARIABLE = "DECISION_TRACER_SIGNING_KEY";

const PEM = /-----BEGIN [A-Z ]+-----/;
let latest: { pem: string; key: Key } | undefined;

/** `source` is a PEM file's path, or the PEM text itself, as a secret store gives it. */
export function readSigningKey(source: string): Key {
  const pem = pemOf(source, "signing");
  // A server may make a tracer for each request.
  if (latest?.pem !== pem) latest = { pem, key: keyOf(() => createPrivateKey(pem), "private") };
  return latest.key;
}

export function readPublicKey(source: string): Key {
  return keyOf(() => createPublicKey(pemOf(source, "public")), "public");
}

/** Makes a key pair. It never overwrites one, and never puts a private key where git could pick it up. */
export function generateKeyPair({ folder }: { folder?: string } = {}): KeyPairFiles {
  const target = resolve(folder ?? join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "decision-tracer"));
  const [private_key_file, public_key_file] = [join(target, "signing-key.pem"), join(target, "signing-key.pub.pem")];
  const refuse = (problem: string, fix: string): DecisionTracerError =>
    new DecisionTracerError({ code: "bad_key_folder", problem, fix });
  if (isInRepository(target))
    throw refuse(`${target} is inside a git repository.`, "Name a folder outside it with --out.");
  if (existsSync(private_key_file) || existsSync(public_key_file)) {
    throw refuse(
      `${target} holds a key already, and it was left as it is.`,
      "Use that key, or name another folder with --out.",
    );
  }
  const { privateKey, publicKey } = generateKeyPairSync("ed25519");
  try {
    makeFolder(target, 0o700);
    writeFileSync(private_key_file, privateKey.export({ type: "pkcs8", format: "pem" }), { mode: 0o600, flag: "wx" });
    writeFileSync(public_key_file, publicKey.export({ type: "spki", format: "pem" }), { flag: "wx" });
  } catch (error) {
    throw refuse(`Cannot write the key pair (${messageOf(error)}).`, "Name a folder that you can write to with --out.");
  }
  return { private_key_file, public_key_file, key_id: idOf(publicKey) };
}

function pemOf(source: string, role: string): string {
  // An environment file often holds the line ends as \n.
  if (PEM.test(source)) return source.replaceAll("\\n", "\n");
  try {
    return new TextDecoder().decode(readFileSync(source));
  } catch (error) {
    // Not the error's message, nor `source` unless it is clearly a path: it may be a pasted key.
    const named = /\.(?:pem|pub|key)$/.test(source) ? ` ${source}` : "";
    const problem = `Cannot read the ${role} key file${named} (${(error as NodeJS.ErrnoException).code}).`;
    throw new DecisionTracerError({
      code: "bad_key",
      problem,
      fix: "Check the path, or make a key pair with: decision-tracer keygen",
    });
  }
}

function keyOf(parse: () => KeyObject, type: "private" | "public"): Key {
  try {
    const key = parse();
    if (key.asymmetricKeyType === "ed25519") return { key, id: idOf(type === "private" ? createPublicKey(key) : key) };
  } catch (error) {
    if (DecisionTracerError.find(error)) throw error;
  }
  const problem = `That is not an unencrypted Ed25519 ${type} key in PEM form.`;
  throw new DecisionTracerError({ code: "bad_key", problem, fix: "Make a key pair with: decision-tracer keygen" });
}

function idOf(publicKey: KeyObject): string {
  return hash("sha256", publicKey.export({ type: "spki", format: "der" }), "hex").slice(0, 16);
}

function isInRepository(folder: string): boolean {
  return existsSync(join(folder, ".git")) || (dirname(folder) !== folder && isInRepository(dirname(folder)));
}
