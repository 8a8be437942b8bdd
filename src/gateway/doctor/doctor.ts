import { loadSettings } from "../../settings/load-settings.js";
import { type ResolvedModel, resolveModel } from "../../settings/resolve-model.js";
import type { Settings, SettingsOptions } from "../../settings/settings.js";
import { endpoints, shownUrl } from "../endpoints.js";
import { describeRoute } from "../http/proxy.js";
import { type DoctorCheck, failed } from "./check.js";
import { checkAccess } from "./check-access.js";
import { checkModel } from "./check-model.js";

export interface DoctorOptions extends SettingsOptions {
  /** The candidates to check. Default: all, and the default model. */
  models?: string[];
  /** Has each model call a tool, which spends tokens. */
  toolCall?: boolean;
}

interface GatewayChecks {
  /** Where chat requests go. */
  url: string;
  /** Whether a proxy is in use, as a sentence. */
  proxy: string;
  checks: DoctorCheck[];
}

export interface DoctorReport {
  /** True where no check failed. */
  ok: boolean;
  settings_file: string | null;
  /** One for each pair of base URL and key. */
  gateways: GatewayChecks[];
}

type Group = [ResolvedModel, ...ResolvedModel[]];

/** Checks base URL, key and model ids. The report never holds a key. */
export async function doctor(options: DoctorOptions = {}): Promise<DoctorReport> {
  const settings = loadSettings(options);
  const groups = new Map<string, Group>();
  for (const model of modelsToCheck(settings, options.models ?? [])) {
    const place = `${model.api_key_env} ${endpoints(model.base_url).chat}`;
    const group = groups.get(place);
    if (group) group.push(model);
    else groups.set(place, [model]);
  }
  const gateways = await Promise.all(
    [...groups.values()].map((group) => checkGateway(group, options.toolCall ?? false)),
  );
  const ok = gateways.every(({ checks }) => checks.every(({ status }) => status !== "fail"));
  return { ok, settings_file: settings.file, gateways };
}

function modelsToCheck(settings: Settings, asked: string[]): ResolvedModel[] {
  const all = [...settings.models.candidates.keys()];
  // With nothing to check, resolving `default` says what to write.
  if (settings.models.default !== null || all.length === 0) all.push("default");
  const models = (asked.length > 0 ? asked : all).map((key) => resolveModel(settings, key));
  return [...new Map(models.map((model) => [model.key, model])).values()];
}

async function checkGateway(models: Group, toolCall: boolean): Promise<GatewayChecks> {
  const { chat } = endpoints(models[0].base_url);
  const access = await checkAccess(models[0]);
  const ofModels = await Promise.all(models.map((model) => checkModel(model, access, toolCall)));
  const checks: DoctorCheck[] = [
    { id: "key", ...access.key },
    { id: "base_url", ...access.base_url },
    ...ofModels.flat(),
  ];
  return { url: shownUrl(chat), proxy: routeOf(chat), checks };
}

function routeOf(url: URL): string {
  try {
    return describeRoute(url);
  } catch (error) {
    return failed(error).message;
  }
}
