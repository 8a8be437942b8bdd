import type { VNode } from "preact";
import { narrowAudit, STATUSES } from "../../analysis/audit/tally.js";
import type { AuditCheck, CheckStatus } from "../../analysis/audit/types.js";
import { escapeLine } from "../../analysis/wording/escape.js";
import { count, shortId } from "../../analysis/wording/units.js";
import type { Library } from "./library.js";
import type { Tone } from "./parts/badges.js";
import { Copy } from "./parts/copy.js";
import { Icon } from "./parts/icon.js";
import { useSome } from "./parts/some.js";
import { href } from "./route.js";

const TONES: Record<CheckStatus, Tone> = { fail: "bad", warn: "warn", pass: "good", not_checked: "quiet" };
const wordOf = (status: CheckStatus): string => status.replace("_", " ");

export function AuditView({ library, only }: { library: Library; only: string | undefined }): VNode {
  const { checks, runs, digest, key_id } = narrowAudit(library.audit, (id) => id === (only ?? id));
  return (
    <div class="page audit">
      <h1>
        Audit of{" "}
        {only === undefined ? count(runs.length, "run") : <a href={href({ run: only })}>run {shortId(only)}</a>}
      </h1>
      <p class="facts">
        {STATUSES.map((status) => {
          const { length } = checks.filter((check) => check.status === status);
          return (
            length > 0 && (
              <span key={status} class={`badge ${TONES[status]}`}>
                {count(length, "item")}: {wordOf(status)}
              </span>
            )
          );
        })}
        {runs.length < library.audit.runs.length && <a href={href({ view: "audit" })}>All runs</a>}
      </p>
      <div class="list">
        {STATUSES.flatMap((status) => checks.filter((check) => check.status === status)).map((check) => (
          <Item key={check.id} check={check} library={library} isOneRun={runs.length === 1} />
        ))}
      </div>
      <h2>Digest of the trace files</h2>
      <p class="muted">
        Keep it elsewhere: <code>audit --digest</code> later shows whether anything was cut off.
        {key_id && ` Signatures were checked against key ${key_id}.`}
        {!library.isLive && " The audit was made when this report was written. The report itself is not signed."}
      </p>
      <div class="box command">
        <code class="grow">{digest}</code>
        <Copy text={digest} what="the digest" />
      </div>
    </div>
  );
}

function Item({ check, library, isOneRun }: { check: AuditCheck; library: Library; isOneRun: boolean }): VNode {
  const { id, question, status, counts, findings, not_checked } = check;
  const [shown, more] = useSome(findings, 4);
  const present = STATUSES.filter((each) => counts[each] > 0);
  return (
    <section class="check">
      <span class={`badge ${TONES[status]}`}>
        <Icon name={TONES[status]} />
        {wordOf(status)}
      </span>
      <div class="grow">
        <div class="facts">
          <h2>{question}</h2>
          <code class="faint grow">{id}</code>
          {!isOneRun && (
            <>
              <span class="muted">{present.map((each) => `${count(counts[each])} ${wordOf(each)}`).join(" · ")}</span>
              <span class="shares wide">
                {present.map((each) => (
                  <span key={each} class={TONES[each]} style={{ flexGrow: counts[each] }} />
                ))}
              </span>
            </>
          )}
        </div>
        {not_checked.map((reason) => (
          <p key={reason} class="muted">
            {status !== "not_checked" && "Not checked: "}
            {reason}
          </p>
        ))}
        {shown.map(({ trace_id, step, file, line, text }, index) => {
          const place = [trace_id && (!isOneRun || !step) && shortId(trace_id), step && `step ${step}`]
            .filter(Boolean)
            .join(" · ");
          return (
            <p key={index} class="flag">
              {trace_id && library.entries.has(trace_id) ? (
                <a href={href({ run: trace_id, step })}>{place}</a>
              ) : (
                place && <span>{place}</span>
              )}
              <span>
                {file && (
                  <span class="muted">
                    {file}
                    {line ? `, line ${line}` : ""}:{" "}
                  </span>
                )}
                {escapeLine(text)}
              </span>
            </p>
          );
        })}
        {more}
      </div>
    </section>
  );
}
