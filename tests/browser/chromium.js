import { chromium } from "playwright-core";
import { findBrowser } from "./findBrowser.js";

const NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];

/** Starts the browser named by $CHROMIUM, or else the first on PATH. */
export function launchChromium() {
  const executablePath = findBrowser("Chromium", NAMES);
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}
