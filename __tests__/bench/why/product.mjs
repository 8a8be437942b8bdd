import { why } from "../../../dist/index.js";

export function startProduct({ config }) {
  return {
    name: "why",
    lenient: false,
    async ask({ run }) {
      const { causes, samples, verdict } = await why(run, { config, store: false });
      return { answer: causes.map(({ pieces }) => pieces.map(({ text }) => text)), samples, verdict };
    },
  };
}
