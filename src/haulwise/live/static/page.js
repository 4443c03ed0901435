// Keeps the page up to date.
"use strict";

const REFRESH = 1000; // milliseconds

// After an outage the service may have another scenario. If it has the same, all that was typed or picked stays.
function layOut(pit) {
  const { policy, ...mine } = pit, { policy: _, ...before } = known.pit ?? {};
  known.pit = pit;
  document.title = `${pit.name} · Haulwise`;
  say("title", `${pit.name}: dispatch advice from ${policy}`);
  if (JSON.stringify(mine) === JSON.stringify(before)) return;
  known.status = null;
  for (const part of [layOutStations, layOutLists, layOutTruck, layOutWhatIf]) part(pit);
}

function showOutage(error) {
  const signedOut = error.status === 401, since = known.status ? `, so this page is out of date. It is as of ${clockTime(known.status.now, "medium")}` : "";
  say("answer", `${signedOut ? "The service wants another token" : "The service is not answering"}${since}.${signedOut ? " Sign in again." : ""}`, true);
  byId("sign-in").hidden = !signedOut;
}

async function watch() {
  for (let online = false; ; await pause(REFRESH)) {
    try {
      let status = await call("status");
      if (!online || status.started !== known.status.started) {
        layOut(await call("pit"));
        status = await call("status");
      }
      known.status = status;
      for (const part of [showFeed, showStations, showLists]) part(known);
      await refreshTruck();
      byId("sign-in").hidden = online = true;
    } catch (error) {
      online = false;
      showOutage(error);
    }
    document.body.classList.toggle("offline", !online);
  }
}

byId("sign-in").onsubmit = (event) => {
  event.preventDefault();
  token = byId("token").value.replace(/[^!-~]/g, ""); // a token has nothing else, and fetch would refuse it
  byId("token").value = "";
};
const header = document.querySelector("header");
new ResizeObserver(() => document.documentElement.style.setProperty("--header", `${header.offsetHeight}px`)).observe(header);
watch();
watchForecast();
