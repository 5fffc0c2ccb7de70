import puppeteer from "puppeteer-core";
import { findBrowser } from "./findBrowser.js";

/** The tests need loopback alone, so no name is looked up, and nothing reports or updates. */
const OFFLINE = {
  "network.dns.disabled": true,
  "network.proxy.type": 0,
  "network.trr.mode": 5,
  "network.captive-portal-service.enabled": false,
  "network.connectivity-service.enabled": false,
  "app.normandy.enabled": false,
  "app.update.disabledForTesting": true,
  "browser.region.update.enabled": false,
  "browser.safebrowsing.malware.enabled": false,
  "browser.safebrowsing.phishing.enabled": false,
  "datareporting.healthreport.uploadEnabled": false,
  "datareporting.policy.dataSubmissionEnabled": false,
  "dom.push.connection.enabled": false,
  "extensions.systemAddon.update.enabled": false,
  "extensions.update.enabled": false,
  "media.gmp-manager.updateEnabled": false,
  "toolkit.telemetry.enabled": false,
};

/** Starts the browser named by $FIREFOX, or else the first on PATH, over WebDriver BiDi. */
export function launchFirefox() {
  return puppeteer.launch({
    browser: "firefox",
    executablePath: findBrowser("Firefox", ["firefox-esr", "firefox"]),
    extraPrefsFirefox: OFFLINE,
    defaultViewport: { width: 1280, height: 900 },
    timeout: 120_000,
  });
}
