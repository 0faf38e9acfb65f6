// Shows the games as soon as a filter changes. Only the list is replaced, so the focus stays.

const form = document.querySelector(".filters");
let latest;

async function apply(event) {
  event.preventDefault();
  const query = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
  const address = (latest = `${form.getAttribute("action")}?${query}`);
  try {
    const text = await (await fetch(address)).text();
    if (address !== latest) return;
    const fresh = new DOMParser().parseFromString(text, "text/html").getElementById("results");
    document.getElementById("results").replaceChildren(...fresh.childNodes);
    history.replaceState(null, "", address);
  } catch {
    location = address; // which shows what is wrong
  }
}

// The text field waits for Enter: it changes on losing the focus, as a game is being clicked.
form.addEventListener("change", (event) => event.target.matches("select") && apply(event));
form.addEventListener("submit", apply);
