'use strict';
// Starts the adapter as the VS Code manifest says, opens a core, and prints what an editor would show.
// Usage: node client.js EXTENSION-FOLDER CORE SOURCE-FOLDER
const path = require('path');
const { DebugClient } = require('@vscode/debugadapter-testsupport');

async function look(client, core, sources) {
  const [stop] = await Promise.all([
    client.waitForEvent('stopped', 300000),
    client.configurationSequence(),
    client.launch({ core, sourceDirs: [sources] }),
  ]);
  const threadId = stop.body.threadId;
  const frames = (await client.stackTraceRequest({ threadId })).body.stackFrames;
  const variables = {};
  for (const scope of (await client.scopesRequest({ frameId: frames.at(-1).id })).body.scopes) {
    variables[scope.name] = (await client.variablesRequest(scope)).body.variables;
  }
  const memoryReference = frames[0].instructionPointerReference;
  return {
    stop: stop.body,
    threads: (await client.threadsRequest()).body.threads,
    exception: stop.body.reason === 'exception' ? (await client.exceptionInfoRequest({ threadId })).body : null,
    frames,
    variables,
    block: (await client.evaluateRequest({ expression: 'blockIdx.x', frameId: frames.at(-1).id })).body.result,
    code: (await client.disassembleRequest({ memoryReference, instructionCount: 2 })).body.instructions,
    refusal: await client.continueRequest({ threadId }).catch((error) => error.message),
  };
}

async function main(folder, core, sources) {
  const [adapter] = require(path.join(folder, 'package.json')).contributes.debuggers;
  const client = new DebugClient(adapter.runtime, path.join(folder, adapter.program), adapter.type);
  client.defaultTimeout = 300000;
  await client.start();
  try {
    console.log(JSON.stringify(await look(client, core, sources)));
  } finally {
    await client.stop();
  }
}

main(...process.argv.slice(2));
