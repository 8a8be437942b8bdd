import type { VNode } from "preact";
import { useErrorBoundary, useLayoutEffect, useRef, useState } from "preact/hooks";
import { count, shortId } from "../../analysis/wording/units.js";
import { messageOf } from "../../errors/message-of.js";
import { AuditView } from "./audit-view.js";
import { CompareView } from "./compare/compare-view.js";
import type { Library } from "./library.js";
import { Icon } from "./parts/icon.js";
import { href, type Route, useRoute } from "./route.js";
import { RunView } from "./run/run-view.js";
import { RunsView, runsHref } from "./runs/runs-view.js";

const TABS = { runs: "Runs", compare: "Compare", audit: "Audit" };

export function App({ library, failure }: { library: Library; failure: string | null }): VNode {
  const given = useRoute();
  const [only] = useState(library.entries.size === 1 ? [...library.entries.keys()][0] : undefined);
  const route = given.view === undefined && given.run === undefined ? { ...given, run: only } : given;
  const tab = route.view === "compare" || route.view === "audit" ? route.view : "runs";
  const isList = tab === "runs" && route.run === undefined;
  const place = [tab, route.run, route.task].join(" ");
  const main = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    document.title = `${tab === "runs" && route.run ? `Run ${shortId(route.run)}` : TABS[tab]} · ${library.title}`;
    main.current?.focus({ preventScroll: true });
  }, [place]);

  return (
    <>
      <header class="top">
        <span class="brand">
          <Icon name="branch" /> <span>decision-tracer</span>
        </span>
        <nav aria-label="Views">
          {Object.entries(TABS).map(([view, label]) => (
            <a
              key={view}
              href={view === "runs" && !isList ? runsHref() : href({ view })}
              aria-current={view === tab ? "page" : undefined}
            >
              {label}
              {view === "runs" && <span class="tally">{count(library.entries.size)}</span>}
              {view === "audit" && !library.audit.ok && <span class="badge bad">fails</span>}
            </a>
          ))}
        </nav>
        <span class="origin clip">{library.title}</span>
        {library.isLive && (
          <span class={`badge ${failure ? "warn" : "good"}`}>{failure ? "not updating" : "live"}</span>
        )}
        <button type="button" class="plain" aria-label="Switch between light and dark" onClick={switchTheme}>
          <Icon name="theme" />
        </button>
      </header>
      {failure && <output class="notice warn">{failure} This is what was last read.</output>}
      {library.unread > 0 && (
        <output class="notice warn">{count(library.unread, "line")} of the traces could not be read.</output>
      )}
      <main ref={main} tabIndex={-1} key={place}>
        <View library={library} route={{ ...route, view: tab }} />
      </main>
    </>
  );
}

function View({ library, route }: { library: Library; route: Route }): VNode {
  const [error] = useErrorBoundary();
  if (error) return <p class="empty">This view could not be shown: {messageOf(error)}</p>;
  if (route.view === "compare") return <CompareView library={library} route={route} />;
  if (route.view === "audit") return <AuditView library={library} only={route.run} />;
  if (route.run === undefined) return <RunsView library={library} route={route} />;
  const entry = library.entries.get(route.run);
  if (entry) return <RunView library={library} entry={entry} route={route} />;
  return <p class="empty">Run {shortId(route.run)} is not among these runs.</p>;
}

function switchTheme(): void {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = isDark ? "light" : "dark";
}
