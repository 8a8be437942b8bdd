import "./styles/index.css";
import { render } from "preact";
import { messageOf } from "../../errors/message-of.js";
import { App } from "./app.js";
import { type Library, libraryOf } from "./library.js";
import { loadData } from "./load-data.js";

const root = document.getElementById("app") as HTMLElement;
const WAITING = "No run has been recorded yet. The first will show here as soon as it starts.";
let library: Library | null = null;

loadData(({ data, isLive, problem }) => {
  if (data !== undefined) library = data && libraryOf(data, isLive);
  const failure = problem === undefined ? null : messageOf(problem);
  render(
    library ? (
      <App library={library} failure={failure} />
    ) : (
      <main>
        <p class="empty">{failure ?? WAITING}</p>
      </main>
    ),
    root,
  );
});
