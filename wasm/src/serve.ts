#!/usr/bin/env node
/** `npx zeropoint`: serves the playground, and nothing else, to this computer alone. */

import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import sirv from "sirv";

const USAGE = "usage: npx zeropoint [--port N]\nServes the playground. N may be 0, for any port.";
const USUAL_PORT = 4173;

function stop(problem: string): never {
  console.error(`zeropoint: ${problem}`);
  process.exit(2);
}

/** The port that was asked for, if any. */
function readPort(): number | undefined {
  const { values } = parseArgs({
    options: { port: { type: "string" }, help: { type: "boolean", short: "h" } },
  });
  if (values.help) {
    console.log(USAGE);
    process.exit(0);
  }
  const text = values.port ?? (process.env.PORT || undefined);
  if (text !== undefined && !(/^\d+$/.test(text) && Number(text) <= 65535)) {
    throw new Error(`the port "${text}" is not a number from 0 to 65535`);
  }
  return text === undefined ? undefined : Number(text);
}

function serve(port: number | undefined) {
  // It lists the site's files once, and answers from that list, so no path leads anywhere else.
  const site = sirv(fileURLToPath(new URL("../site", import.meta.url)));
  const server = createServer((request, response) => {
    const [, first, last] = /^bytes=(\d+)-(\d+)$/.exec(request.headers.range ?? "") ?? [];
    // sirv throws on some ranges. The page asks for none, and a server may send the whole.
    delete request.headers.range;
    if (Number(first) > Number(last)) response.writeHead(416).end();
    else site(request, response);
  });
  server.on("listening", () => {
    const address = server.address() as AddressInfo;
    console.log(`The playground is at http://127.0.0.1:${address.port}/ until Ctrl-C.`);
  });
  server.on("error", (error: NodeJS.ErrnoException) => {
    if (port !== undefined || error.code !== "EADDRINUSE") stop(error.message);
    server.listen(0, "127.0.0.1");
  });
  server.listen(port ?? USUAL_PORT, "127.0.0.1");
}

try {
  serve(readPort());
} catch (error) {
  stop(`${error instanceof Error ? error.message : String(error)}\n${USAGE}`);
}
