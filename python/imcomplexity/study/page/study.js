// Whatever comes from the server or the link goes into the page through textContent alone.
const $ = (id) => document.getElementById(id);
const SIDES = ["left", "right"];
const KEYS = { ArrowLeft: "left", ArrowUp: "left", ArrowRight: "right", ArrowDown: "right" };
const IDLE_MS = 120_000;

const query = new URLSearchParams(location.search);
const participant = ["participant", "PROLIFIC_PID", "workerId"].map((key) => query.get(key)).find(Boolean) ?? null;
// For each tab, so that people can take turns at one computer.
const tokenKey = `${location.pathname} ${participant}`;

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const clicked = (button) => new Promise((resolve) => (button.onclick = resolve));

function show(screen) {
  for (const main of document.querySelectorAll("main")) main.hidden = main.id !== screen;
}

function say(heading, text, code = "") {
  [$("heading").textContent, $("text").textContent, $("code").textContent] = [heading, text, code];
  $("proceed").hidden = true;
  show("message");
}

async function pause(heading, text) {
  say(heading, text);
  $("proceed").hidden = false;
  $("proceed").focus();
  await clicked($("proceed"));
}

/** Tries until the server answers. That is safe, as it stores a vote only once. */
async function call(path, body) {
  const post = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  for (;;) {
    try {
      const response = await fetch(path, post);
      if (response.status < 500) return { ...(await response.json()), status: response.status };
    } catch {
      // The connection is down.
    }
    say("Waiting for the study", "Your answers are safe. This page goes on by itself when the study answers again.");
    await sleep(1000);
  }
}

/** Shows two images at the same moment. Gives the side and the time, or nothing if it must be asked again. */
async function ask(design, images, notice) {
  $("pair").classList.add("waiting");
  $("notice").textContent = notice;
  for (const side of SIDES) $(side).disabled = true;
  show("voting");
  try {
    await Promise.all(SIDES.map((side, i) => Object.assign($(side).firstChild, { src: `images/${images[i]}` }).decode()));
  } catch {
    return sleep(500);
  }
  $("pair").classList.remove("waiting");
  const start = performance.now();
  await sleep(design.min_time_ms);
  const choice = await new Promise((resolve) => {
    setTimeout(resolve, IDLE_MS);
    for (const side of SIDES) Object.assign($(side), { disabled: false, onclick: () => resolve(side) });
    document.onkeydown = (event) => {
      if (KEYS[event.key] && !event.repeat && !event.altKey && !event.metaKey) resolve(KEYS[event.key]);
    };
  });
  $("pair").classList.add("waiting");
  if (choice) return { choice, response_time_ms: Math.min(Math.round(performance.now() - start), 1e8) };
  await pause("Paused", "Go on when you are ready.");
}

function progress(done, total, text) {
  Object.assign($("progress"), { max: total, value: done });
  $("count").textContent = text;
}

async function welcome(design) {
  $("instructions").textContent = design.instructions;
  $("consent").textContent = design.consent;
  $("consenting").hidden = !design.consent;
  $("start").disabled = Boolean(design.consent) && !$("agree").checked;
  $("agree").onchange = () => ($("start").disabled = !$("agree").checked);
  show("welcome");
  await clicked($("start"));
  const { token, error } = await call("join", { participant, consent: $("agree").checked });
  if (error) throw new Error(error);
  sessionStorage.setItem(tokenKey, token);
  return token;
}

async function tutorial(design) {
  let notice = "First, some practice.";
  for (const [number, pair] of design.tutorial.entries()) {
    progress(number, design.tutorial.length, `Practice ${number + 1} of ${design.tutorial.length}`);
    const flipped = Math.random() < 0.5;
    for (let right = false; !right; ) {
      const answer = await ask(design, flipped ? [pair[1], pair[0]] : pair, notice);
      right = answer?.choice === SIDES[flipped ? 0 : 1];
      if (answer) notice = right ? "Right: that one held more." : "The other one holds more shapes. Try again.";
    }
  }
  if (design.tutorial.length) await pause("Ready", "The study's pairs are harder, and have no right answer.");
}

async function run() {
  const design = await call("design");
  $("question").textContent = design.question;
  let token = sessionStorage.getItem(tokenKey);
  let state = token && (await call("next", { token }));
  if (!state || state.error) {
    token = await welcome(design);
    state = await call("next", { token });
  }
  if (state.done === 0) await tutorial(design);
  while (!state.end) {
    if (state.error) throw new Error(state.error);
    progress(state.done, state.total, `${state.done} of ${state.total}`);
    const warning = state.warned ? "That pair had a clear answer. Please look carefully, or the session will end." : "";
    const answer = await ask(design, [state.left, state.right], warning);
    const device = matchMedia("(pointer: coarse)").matches ? "mobile" : "desktop";
    const screen = { device, viewport_width: innerWidth, viewport_height: innerHeight };
    state = answer && (await call("vote", { token, trial: state.trial, ...answer, ...screen }));
    // A conflict means that another tab has gone on.
    if (!state || state.status === 409) state = await call("next", { token });
  }
  if (state.end === "failed") say("The session has ended", "Too many pairs with a clear answer were missed.");
  else say("Thank you", `The answers of ${state.participant} are saved.${state.code && "\nYour completion code:"}`, state.code);
}

run().catch((error) => say("The study cannot go on", error.message));
