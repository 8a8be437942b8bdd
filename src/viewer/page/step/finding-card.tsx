import type { VNode } from "preact";
import { placeText, rateText, reasonText, roleText, spentText } from "../../../analysis/wording/finding-text.js";
import type { Finding, FoundCause, Rate } from "../../../trace/finding.js";
import { Basis, Model } from "../parts/badges.js";
import { Text } from "../parts/text.js";
import { href } from "../route.js";

export function FindingCard({ finding }: { finding: Finding }): VNode {
  const { verdict, causes, decision, notes, error } = finding;
  const title = {
    cause: causes.length > 1 ? "Causes" : "Cause",
    no_cause: "No cause found",
    inconclusive: "Inconclusive",
  }[verdict];
  return (
    <section class={causes.length > 0 ? "card finding tested" : "card finding"}>
      <h3>
        {title} <Basis kind="tested" /> <span class="aside">What brings {decision}?</span>
      </h3>
      {causes.map((cause, index) => (
        <Cause key={index} finding={finding} cause={cause} />
      ))}
      {causes.length === 0 && (
        <Rates
          rates={[
            ["Whole context", finding.full],
            ["Text taken out", finding.emptied],
          ]}
        />
      )}
      {[reasonText(finding), ...notes, error?.message].filter(Boolean).map((note) => (
        <p key={note}>{note}</p>
      ))}
      <p class="facts faint">
        <Model of={finding} /> {spentText(finding)}
      </p>
    </section>
  );
}

function Cause({ finding: { trace_id: run, step }, cause }: { finding: Finding; cause: FoundCause }): VNode {
  return (
    <div class="cause">
      {cause.pieces.map((piece, index) => (
        <div key={index}>
          <div class="quote">
            <Text text={piece.text} marks={[{ start: 0, end: piece.text.length, kind: "cause" }]} />
          </div>
          <p class="muted">
            {index > 0 && "together with the above, "}in{" "}
            {piece.message === null ? (
              placeText(piece)
            ) : (
              <a href={href({ run, step, mark: [piece.message, piece.start, piece.end].join("-") })}>
                {placeText(piece)}
              </a>
            )}
            {roleText(piece)}
            {piece.origin && `. They resemble ${placeText(piece.origin)}: “${piece.origin.text}”`}
          </p>
        </div>
      ))}
      <Rates
        rates={[
          ["With it", cause.with],
          ["Without it", cause.without],
        ]}
      />
      {cause.absent.length > 0 && <p class="muted">Both were measured with the other causes taken out.</p>}
      {cause.instead.slice(0, 3).map(({ action, count }) => (
        <p key={action}>
          <span class="muted">Instead, {count}×</span> {action}
        </p>
      ))}
    </div>
  );
}

/** How often the decision came: a dot at the share, on a band that is its 95% interval. */
function Rates({ rates }: { rates: [label: string, rate: Rate][] }): VNode {
  return (
    <div class="rates">
      {rates.map(([label, rate]) => (
        <div key={label}>
          <span>{label}</span>
          <span class="plot" role="img" aria-label={`${label}: ${rateText(rate)}`}>
            {rate.samples > 0 && (
              <>
                <span class="band" style={{ left: `${rate.low * 100}%`, width: `${(rate.high - rate.low) * 100}%` }} />
                <span class="dot" style={{ left: `${(rate.hits / rate.samples) * 100}%` }} />
              </>
            )}
          </span>
          <span>{rateText(rate)}</span>
        </div>
      ))}
      <div class="faint axis">
        <span />
        <span>
          <span>never</span>
          <span class="wide">how often it came, with a 95% interval</span>
          <span>always</span>
        </span>
      </div>
    </div>
  );
}
