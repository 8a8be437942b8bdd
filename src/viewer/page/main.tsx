import "./styles/index.css";
import { render } from "preact";
import { messageOf } from "../../errors/message-of.js";
import { App } from "./app.js";
import { type Library, libraryOf } from "./library.js";
import { loadData } from "./load-data.js";

const root = document.getElementById("app") as HTMLElement;
let library: Library | undefined;

loadData(({ data, isLive, problem }) => {
  if (data) library = libraryOf(data, isLive);
  const failure = problem === undefined ? null : messageOf(problem);
  render(library ? <App library={library} failure={failure} /> : <p class="empty">{failure}</p>, root);
});
