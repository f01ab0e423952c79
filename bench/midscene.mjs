// @ts-check
/// <reference path="./midscene.d.ts" />
// Runs one scenario with Midscene at its defaults: node midscene.mjs FILE SERIAL
import { readFileSync } from 'node:fs';
import { AndroidAgent, AndroidDevice } from '@midscene/android';
import { parseYamlScript } from '@midscene/core/yaml';

/**
 * @param {string} file a scenario
 * @param {string} serial a device of the adb server at ANDROID_ADB_SERVER_PORT
 * @returns {Promise<void>}
 */
async function run(file, serial) {
  const yaml = readFileSync(file, 'utf8');
  const scenario = parseYamlScript(yaml);
  const device = new AndroidDevice(serial, { remoteAdbPort: Number(process.env.ANDROID_ADB_SERVER_PORT) });
  await device.connect();
  const agent = new AndroidAgent(device, { cache: scenario.agent?.cache });
  if (scenario.android?.launch) await agent.launch(scenario.android.launch);
  await agent.runYaml(yaml);
  await agent.destroy();
}

await run(process.argv[2], process.argv[3]);
// Do not count the time for which idle connections would keep Node alive.
process.exit(0);
