import "./styles/index.css";
import { render } from "preact";
import { load } from "zeropoint";
import { keepForReload } from "./address/localData";
import { App } from "./App";
import { DeadEnd } from "./components/DeadEnd";
import { CoreContext, messageOf, missingFeature } from "./core";

async function start() {
  const missing = missingFeature();
  if (missing) {
    return (
      <DeadEnd title="This browser cannot run zeropoint">
        Every number here is computed with {missing}, which this browser lacks or has switched off.
        A current Chrome, Edge, Firefox or Safari has it.
      </DeadEnd>
    );
  }
  try {
    return (
      <CoreContext.Provider value={await load()}>
        <App />
      </CoreContext.Provider>
    );
  } catch (error) {
    return (
      <DeadEnd title="The WebAssembly core did not load">
        Reload the page to try again. The browser said: {messageOf(error)}
      </DeadEnd>
    );
  }
}

// A phone may discard a hidden tab without unloading it.
document.addEventListener("visibilitychange", keepForReload);
addEventListener("pagehide", keepForReload);

void start().then((page) => {
  const holder = document.getElementById("page") ?? document.body;
  holder.replaceChildren();
  render(page, holder);
});
