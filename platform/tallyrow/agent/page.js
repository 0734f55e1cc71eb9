const byId = (id) => document.getElementById(id);
const warn = (texts) => byId("warnings").replaceChildren(...texts.map((text) => Object.assign(document.createElement("li"), { textContent: text })));

for (;;) {
  try {
    const { fruit, ready_share: ready, frames, breaks, warnings } = await (await fetch("status")).json();
    byId("fruit").textContent = `${breaks ? "≤ " : ""}${fruit.toLocaleString()}`;
    byId("ready").textContent = ready === null ? "" : `, ${Math.round(100 * ready)}% ready`;
    warn(warnings);
    if (frames) await Object.assign(byId("picture"), { src: `picture?${Date.now()}`, hidden: false }).decode().catch(() => {});
  } catch {
    warn(["Counting has stopped."]);
  }
  await new Promise((resolve) => setTimeout(resolve, 300));
}
