// Keeps each element with data-refresh="URL" up to date, while the page is visible. The server
// answers with the element's new contents. It stops the refreshing with the header Refresh-Done.

const RETRY_MILLIS = 3000;

// Changes only what differs, so that focus, scrolling, selections and open details stay as they are.
function update(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.data !== fresh.data) old.data = fresh.data;
    return;
  }
  for (const name of old.getAttributeNames()) {
    if (!fresh.hasAttribute(name) && name !== "open") old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  if (old.localName !== "game-board") updateChildren(old, fresh);
}

function updateChildren(old, fresh) {
  const alike = (a, b) => a.nodeName === b.nodeName && a.id === b.id;
  let next = old.firstChild;
  for (const child of [...fresh.childNodes]) {
    const match = child.id ? [...old.children].find((each) => alike(each, child)) : next;
    if (match && alike(match, child)) {
      while (next !== match) next = removeAndStep(next);
      update(match, child);
      next = match.nextSibling;
    } else {
      old.insertBefore(child, next);
    }
  }
  while (next) next = removeAndStep(next);
}

function removeAndStep(node) {
  const next = node.nextSibling;
  node.remove();
  return next;
}

function visible() {
  return new Promise((resolve) => {
    if (!document.hidden) return resolve();
    document.addEventListener("visibilitychange", resolve, { once: true });
  });
}

const pause = (millis) => new Promise((resolve) => setTimeout(resolve, millis));

async function keepFresh(element) {
  const offline = document.getElementById("offline");
  let shown;
  for (;;) {
    await pause(Number(element.dataset.every));
    await visible();
    let response, text;
    try {
      response = await fetch(element.dataset.refresh, { cache: "no-cache" });
      text = await response.text();
    } catch {
      offline.hidden = false;
      await pause(RETRY_MILLIS);
      continue;
    }
    offline.hidden = true;
    if (response.ok && text !== shown) {
      const template = document.createElement("template");
      template.innerHTML = shown = text;
      updateChildren(element, template.content);
      element.dispatchEvent(new Event("refreshed"));
    }
    if (response.headers.has("Refresh-Done")) return;
  }
}

document.querySelectorAll("[data-refresh]").forEach(keepFresh);
