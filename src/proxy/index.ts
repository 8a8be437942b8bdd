export { type ProxyOptions, type RecordingProxy, startProxy } from "./start-proxy.js";
