// Hosts one contender and runs what the driver asks for: node child.mjs <name> <sinkUrl> <traceFile>
import { Socket } from "node:net";
import { CallbackManager } from "@langchain/core/callbacks/manager";
import { contenders } from "./contenders.mjs";
import { freshCopy, play, recorder } from "./replay.mjs";
import { prepare } from "./workload.mjs";

const [name, sinkUrl, traceFile] = process.argv.slice(2);

// Safety net: stop before connecting to anything but the sink.
const connect = Socket.prototype.connect;
Socket.prototype.connect = function (...args) {
  const { host, port } = args.flat()[0];
  if (`${host}:${port}` === new URL(sinkUrl).host) return connect.apply(this, args);
  console.error(`refused a connection to ${host}:${port}`);
  process.exit(70);
};

const loadStart = performance.now();
const open = await contenders[name](sinkUrl);
const importMs = performance.now() - loadStart;

/** Times opening the handler, the work and the final flush. CPU covers every thread. */
async function timed(work) {
  // Move the prepared input out of the young generation so that its collection is not billed.
  gc({ type: "minor" });
  gc({ type: "minor" });
  const [cpuStart, wallStart] = [process.cpuUsage(), performance.now()];
  const { callbacks, close } = open(traceFile);
  await work(callbacks);
  await close();
  const { user, system } = process.cpuUsage(cpuStart);
  const wallMs = performance.now() - wallStart;
  return { cpuMs: (user + system) / 1000, wallMs, rssMb: process.resourceUsage().maxRSS / 1024 };
}

let tape;
const commands = {
  agent: ({ shape }) => timed(prepare(shape)),

  async capture({ shape }) {
    tape = [];
    const run = prepare(shape);
    await timed((callbacks) => run([...callbacks, recorder(tape)]));
    return { events: tape.length };
  },

  replay() {
    const copy = freshCopy(tape);
    // A contender with no handler to pass injects its own when a manager is configured.
    return timed((callbacks) => play(copy, callbacks[0] ?? CallbackManager.configure([]).handlers[0]));
  },
};

process.on("message", async (message) => process.send(await commands[message.command](message)));
process.on("disconnect", () => process.exit());
process.send({ importMs });
