// Starts the page.

import { App, showNotice } from "./app.js";
import { connectControls } from "./controls.js";
import { byId } from "./dom.js";
import { showHeader } from "./header.js";
import { Profile } from "./profile.js";

function readProfile() {
  try {
    return new Profile(JSON.parse(byId("profile").textContent ?? ""));
  } catch (error) {
    showNotice(`The profile in this page is damaged (${error}).`);
    return null;
  }
}

const profile = readProfile();
if (profile) {
  showHeader(profile);
  const app = new App(profile);
  connectControls(app);
  const prefersDark = matchMedia("(prefers-color-scheme: dark)");
  prefersDark.addEventListener("change", () => app.setTheme(prefersDark.matches));
  app.setTheme(prefersDark.matches);
  byId("graph").focus();
  document.documentElement.dataset.drawn = String(performance.now());
}
