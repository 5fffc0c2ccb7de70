/** A function that a worker may call. Comlink would leave its message port open for good. */

import { expose, proxy, transferHandlers } from "comlink";

const portsOf = new WeakMap<object, MessagePort[]>();

const stock = transferHandlers.get("proxy");
if (stock) {
  transferHandlers.set("proxy", {
    ...stock,
    serialize(value: object) {
      const { port1, port2 } = new MessageChannel();
      expose(value, port1);
      portsOf.get(value)?.push(port1);
      return [port2, [port2]];
    },
  });
}

export function openReporter(report: (fraction: number) => void) {
  const ports: MessagePort[] = [];
  portsOf.set(report, ports);
  return { report: proxy(report), close: () => ports.forEach((port) => port.close()) };
}
