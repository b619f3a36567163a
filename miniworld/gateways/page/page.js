// The page: signing in and out, and passing between the line to the world and what is shown.

import { Chronicle } from "./chronicle.js";
import { $ } from "./elements.js";
import { Line } from "./line.js";
import { WorldMap } from "./map.js";
import { Panel } from "./panel.js";
import { Prompt } from "./prompt.js";
import { spoken, Story } from "./story.js";

const REFRESH_MS = 400;
// A click so soon after a walk was aimed at the room that has just been left.
const DOUBLE_CLICK_MS = 600;
const SAVED = `miniworld:${location.pathname}`;

// All that belongs to one sign-in; null at the door.
let visit = null;

const story = new Story();
const chronicle = new Chronicle();
const map = new WorldMap(clicked(chooseRoom));
const prompt = new Prompt({
  send,
  complete: (text) => visit.line.view("completions", { line: text }),
  offer: (options) => story.notice(options.join(", ")),
});
const panel = new Panel({
  walk: clicked(walk),
  address: clicked((person) => prompt.address(person.name)),
  examine: clicked((thing) => (send(`examine #${thing.id}`, `examine ${thing.name}`), prompt.refocus())),
});

// Makes an action deaf to the second half of a double click.
function clicked(action) {
  return (subject, click) => {
    const isRepeat = click.detail > 1 || visit.walking || click.timeStamp - visit.walkedAt < DOUBLE_CLICK_MS;
    if (!isRepeat) action(subject, click);
  };
}

async function travel(line, shown, click) {
  const mine = Object.assign(visit, { walking: true, walkedAt: click.timeStamp });
  prompt.refocus();
  await send(line, shown);
  await fetchViews(mine);
  mine.walking = false;
}

function walk(way, click) {
  if (visit.status.watching) return travel(`@watch #${way.to_id}`, `@watch ${way.to}`, click);
  travel(`go ${way.name.replaceAll("|", "\\|")}`, `go ${way.name}`, click);
}

function chooseRoom(room, click) {
  const { place, status } = visit;
  if (!visit.playing) return keepTo(visit.chosen?.id === room.id ? null : room);
  if (status.watching) return travel(`@watch #${room.id}`, `@watch ${room.name}`, click);
  if (room.id === place.id) return send("look", "look");
  const way = place.exits.find((way) => way.to_id === room.id);
  if (way) walk(way, click);
  else travel(`go to #${room.id}`, `go to ${room.name}`, click);
}

// Has a spectator stay in one room, or with null watch them all.
function keepTo(room) {
  visit.chosen = room;
  $("everywhere").hidden = !room;
  $("everywhere").textContent = room ? `Only ${room.name} · Show every room` : "";
  story.keepTo(room?.id ?? null);
  refresh();
}

// `shown` is how a line that was not typed appears in the story; null for not at all.
async function send(line, shown) {
  const mine = visit;
  showPanel(false);
  if (!mine.line.isOpen) {
    if (shown === undefined) prompt.restore(line);
    return story.refusal("The world cannot be reached just now, so that was not sent.");
  }
  if (shown !== null) story.typed(shown ?? line);
  mine.unanswered++;
  const reply = await mine.line.send(line).catch((error) => error);
  mine.unanswered--;
  if (visit !== mine) return;
  if (reply instanceof Error) return story.refusal(reply.message);
  if (reply.data.quit) return leave("");
  mine.described = reply.data.scene?.id ?? mine.described;
  mine.replies++;
  story.reply(reply, line);
  refresh();
}

function take(message) {
  if (message.type === "event") {
    story.event(message);
    panel.note(message);
    const speech = spoken(message);
    if (speech) map.say(message.actor_id, message.room_id, speech.words.replace(/^["“]|["”]$/g, ""));
    else if (message.kind === "leave") map.hush(message.actor_id);
    refresh();
  } else if (message.type === "draft") {
    story.draft(message);
    if (message.text) map.say(message.actor_id, visit.place?.id, `${message.text}…`);
    else map.hush(message.actor_id);
  } else if (message.type === "notice") {
    story.notice(message.text);
  } else if (message.type === "changed") {
    refresh();
  }
}

function showStatus(status) {
  const { world, clock, me, steering, watching } = status;
  $("name").textContent = document.title = world || "Miniworld";
  $("clock").textContent = clock.slice(11, 16);
  const hour = Number(clock.slice(11, 13));
  $("world").dataset.time = hour < 5 || hour > 20 ? "night" : hour < 8 || hour > 17 ? "twilight" : "day";
  const watched = watching && (watching.type === "world" ? "Watching" : `Watching ${watching.name}`);
  const pace = status.paused ? "paused" : status.speed === 1 ? "" : `×${status.speed}`;
  $("stance").textContent = [watched || (steering.length ? `As ${steering.join(", ")}` : me), pace].filter(Boolean).join(" · ");
  const troubles = Object.entries(status.parts).filter(([part, { level }]) =>
    level === "warning" || level === "error" || (part === "model" && level === "busy"));
  showTrouble(troubles.map(([, { text }]) => text).join(" · "));
  story.isChronicle = watching?.type === "world";
}

function showTrouble(text) {
  if ($("trouble").textContent !== text) $("trouble").textContent = text;
}

async function fetchViews(mine) {
  const { line, chosen, replies } = mine;
  const views = await Promise.all([line.view("status"), line.view("surroundings"), line.view("floor_plan", { centre: chosen?.id })])
    .catch(() => null); // The line is down, and its welcome will refresh everything.
  if (!views || visit !== mine || chosen !== mine.chosen) return;
  const [status, place, plan] = views;
  Object.assign(mine, { status, place });
  if (chosen && plan.rooms[0]?.id !== chosen.id) return keepTo(null);
  showStatus(status);
  const room = chosen && { ...plan.rooms[0], description: plan.description, emphasis: plan.emphasis };
  // Which model the residents think with, or that they rest.
  const footnote = status.parts.model?.level === "ok" && status.parts.model.text;
  panel.show(place, { playing: mine.playing, room, footnote });
  map.show(plan.rooms, chosen?.id ?? place.id, new Set(place.people.filter((one) => one.thinking).map((one) => one.id)));
  // Somebody else can move a player, and `select` and `@watch` move their eyes.
  const isSettled = !mine.unanswered && replies === mine.replies && replies > 0;
  if (isSettled && place.id !== mine.described) {
    mine.described = place.id;
    if (place.id !== null) story.arrival(place);
  }
}

async function refresh() {
  const mine = visit;
  mine.stale = true;
  if (mine.refreshing) return;
  mine.refreshing = true;
  while (mine.stale && visit === mine) {
    mine.stale = false;
    await fetchViews(mine);
    await new Promise((done) => setTimeout(done, REFRESH_MS));
  }
  mine.refreshing = false;
}

function enter(key, resume) {
  visit?.line.close();
  $("refusal").textContent = "";
  visit = { key, playing: key !== null, chosen: null, described: null, unanswered: 0, replies: 0, walkedAt: -Infinity };
  visit.line = new Line(key, resume, { welcome, message: take, lost, end: leave });
}

function lost(reason) {
  showTrouble(`${reason} Reconnecting…`);
  story.notice(reason);
}

async function welcome({ again, refusals }) {
  const mine = visit;
  showTrouble("");
  refresh();
  if (again) story.notice("Connected again.");
  for (const refusal of refusals) story.refusal(`Not everything is as you left it. ${refusal}`);
  if (again) return;
  remember();
  $("key").value = "";
  $("entrance").hidden = true;
  $("world").hidden = false;
  $("world").classList.toggle("watching", !mine.playing);
  $("prompt").hidden = !mine.playing;
  story.isChronicle = !mine.playing;
  if (!mine.playing) return story.notice("You are watching. What happens in public appears here. Choose a room on the map to stay in it.");
  prompt.refocus();
  const recap = await mine.line.view("recap").catch(() => ({}));
  if (visit !== mine) return;
  if (recap.text) story.notice(recap.text);
  send("look", null);
}

// Kept for this tab alone, so that a reload does not ask for the key again or let go of a selection.
function remember() {
  if (visit?.line.wasWelcomed) sessionStorage.setItem(SAVED, JSON.stringify({ key: visit.key, resume: visit.line.standing }));
}

function leave(reason) {
  visit?.line.close();
  visit = null;
  sessionStorage.removeItem(SAVED);
  for (const part of [story, panel, map, prompt, chronicle]) part.clear();
  for (const id of ["clock", "stance", "trouble"]) $(id).textContent = "";
  showPanel(false);
  $("world").hidden = $("everywhere").hidden = true;
  $("entrance").hidden = false;
  $("refusal").textContent = reason;
  $("key").select();
}

// On a phone the panel takes the story's place.
function showPanel(on) {
  $("show-panel").ariaPressed = String($("world").classList.toggle("panel-shown", on));
}

$("door").onsubmit = (event) => (event.preventDefault(), enter($("key").value.trim()));
$("watch").onclick = () => enter(null);
$("show-chronicle").onclick = () => chronicle.open(visit.line, visit.playing);
$("leave").onclick = () => leave("");
$("everywhere").onclick = () => keepTo(null);
$("show-panel").onclick = () => showPanel();
$("show-map").onclick = () => ($("show-map").ariaPressed = String(!$("world").classList.toggle("map-hidden")));
addEventListener("pagehide", remember);

const about = await (await fetch("about")).json();
$("title").textContent = $("account").value = document.title = about.name;
$("watch").hidden = !about.spectators;
const saved = JSON.parse(sessionStorage.getItem(SAVED));
if (saved?.key !== undefined) enter(saved.key, saved.resume);
