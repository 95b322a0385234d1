// The transcript browser. Text from models and pages only ever goes into text nodes.
"use strict";

const PAGE_SIZE = 25;
const byId = (id) => document.getElementById(id);
const chunks = document.querySelectorAll("script.chunk");
const chunkSize = Number(byId("browser").dataset.chunkSize);
const selectors = ["run", "env", "outcome", "tags"].map((field) => [field, byId(`filter-${field}`)]);
let episodes = [];
let matches = [];
let page = 0;
let selected = null;
let latestSearch = 0;

async function unpack(script) {
  const binary = atob(script.textContent);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < binary.length; i++) bytes[i] = binary.charCodeAt(i);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

function element(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children);
  return node;
}

function messageText(message) {
  const calls = (message.tool_calls ?? []).map((call) => `${call.function.name}(${call.function.arguments})`);
  return [message.content, ...calls].filter(Boolean).join("\n");
}

async function containing(candidates, needle, search) {
  const found = [];
  let open = { number: -1 };
  for (const episode of candidates) {
    const number = Math.floor(episode.position / chunkSize);
    if (open.number !== number) open = { number, bodies: await unpack(chunks[number]) };
    if (search !== latestSearch) break;
    const body = open.bodies[episode.position % chunkSize];
    const texts = [episode.task, body.error, ...body.facts, ...body.messages.map(messageText)];
    if (texts.some((text) => text.toLowerCase().includes(needle))) found.push(episode);
  }
  return found;
}

async function applyFilters() {
  const search = ++latestSearch;
  const chosen = selectors.filter(([, select]) => select.value);
  let found = episodes.filter((one) => chosen.every(([field, select]) => [one[field]].flat().includes(select.value)));
  const needle = byId("filter-text").value.toLowerCase();
  if (needle) {
    byId("count").textContent = "Searching…";
    found = await containing(found, needle, search);
  }
  if (search !== latestSearch) return;
  matches = found;
  showPage(0);
  if (!matches.includes(selected)) await showEpisode(matches[0]);
}

function showPage(number) {
  page = number;
  const start = page * PAGE_SIZE;
  const shown = matches.slice(start, start + PAGE_SIZE);
  byId("episodes").replaceChildren(...shown.map(listItem));
  byId("count").textContent = shown.length ? `${start + 1}–${start + shown.length} of ${matches.length}` : "No match";
  byId("previous").disabled = page === 0;
  byId("next").disabled = start + PAGE_SIZE >= matches.length;
}

function listItem(episode) {
  const button = element(
    "button",
    "episode",
    element("i", `swatch ${episode.outcome}`),
    element("b", "", episode.env),
    element("span", "task", episode.task),
    element("span", "", episode.score?.toFixed(2) ?? "none"),
  );
  button.title = `${episode.run}: ${episode.outcome}`;
  button.dataset.position = episode.position;
  button.ariaCurrent = episode === selected;
  button.onclick = () => showEpisode(episode);
  return button;
}

async function showEpisode(episode) {
  selected = episode;
  for (const button of byId("episodes").children) button.ariaCurrent = button.dataset.position == episode?.position;
  if (!episode) return byId("transcript").replaceChildren();
  const body = (await unpack(chunks[Math.floor(episode.position / chunkSize)]))[episode.position % chunkSize];
  if (episode !== selected) return;
  const facts = [episode.run, episode.outcome, `${episode.rounds} rounds`, `${episode.tokens} tokens`];
  const block = (role, text) => element("div", `message ${role}`, element("b", "", role), element("pre", "", text));
  byId("transcript").replaceChildren(
    element("h3", "", `${episode.env} ${episode.task}`),
    element("p", "muted", [...facts, ...episode.tags, ...body.facts].join(" · ")),
    ...body.messages.flatMap((message) => [
      ...(message.reasoning ? [block("reasoning", message.reasoning)] : []),
      block(message.role, messageText(message)),
    ]),
    ...(body.error ? [block("error", body.error)] : []),
  );
  byId("transcript").scrollTop = 0;
}

unpack(byId("index")).then((index) => {
  episodes = index.map((episode, position) => ({ ...episode, position }));
  for (const [field, select] of selectors) {
    const values = [...new Set(episodes.flatMap((episode) => episode[field]))];
    for (const value of values.sort(new Intl.Collator("en", { numeric: true }).compare)) select.add(new Option(value, value));
    select.onchange = applyFilters;
  }
  byId("filter-text").oninput = applyFilters;
  byId("previous").onclick = () => showPage(page - 1);
  byId("next").onclick = () => showPage(page + 1);
  return applyFilters();
});
