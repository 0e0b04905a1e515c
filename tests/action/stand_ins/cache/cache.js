// The rules of the Actions cache that matter here: entries are immutable, belong to their list of paths,
// are found by prefix with the newest first, and cannot be saved by runs that outsiders can start.
const fs = require("fs");
const path = require("path");
const { execFileSync } = require("child_process");

const env = process.env;
// act gives each run its own temporary folder, where a hosted runner's is always the same.
const paths = env.INPUT_PATH.trim().split("\n").map((line) => path.relative(env.RUNNER_TEMP, line));
const suffix = `.${require("crypto").createHash("sha1").update(paths.join()).digest("hex").slice(0, 8)}.tzst`;
const file = (key) => path.join(env.STAND_IN_STORE, key + suffix);
const tar = (...options) => execFileSync("tar", ["--zstd", "--posix", "-C", env.RUNNER_TEMP, ...options]);
const output = (name, value) => fs.appendFileSync(env.GITHUB_OUTPUT, `${name}=${value}\n`);

if (!env.INPUT_KEY) throw new Error("Input required and not supplied: key");
if (env.INPUT_SAVE) {
  if (!["schedule", "workflow_dispatch"].includes(env.GITHUB_EVENT_NAME)) throw new Error("This event cannot save.");
  const present = paths.filter((each) => fs.existsSync(path.join(env.RUNNER_TEMP, each)));
  if (present.length && !fs.existsSync(file(env.INPUT_KEY))) tar("-cf", file(env.INPUT_KEY), ...present);
} else {
  const keys = fs.readdirSync(env.STAND_IN_STORE).filter((name) => name.endsWith(suffix)).map((name) => name.slice(0, -suffix.length));
  keys.sort((one, other) => fs.statSync(file(other)).mtimeMs - fs.statSync(file(one)).mtimeMs);
  const prefix = env["INPUT_RESTORE-KEYS"] || env.INPUT_KEY;
  const found = keys.find((key) => key === env.INPUT_KEY) || keys.find((key) => key.startsWith(prefix));
  output("cache-primary-key", env.INPUT_KEY);
  if (found) {
    tar("-xf", file(found));
    output("cache-hit", found === env.INPUT_KEY);
    output("cache-matched-key", found);
  }
}
