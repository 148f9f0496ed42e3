// Uses the exported page as a person would, and writes what it sees at the end of the document.
{
  const seen = [];
  let errors = 0;
  addEventListener("error", () => errors++);
  const text = (selector) => document.querySelector(selector).textContent;
  const all = (selector) => [...document.querySelectorAll(selector)];
  const press = (key, target = document.body) => target.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
  const note = (action, ...facts) => seen.push(`${action}: ${[document.title.split("step ").pop(), ...facts].join("; ")}`);
  const noteFiring = (action) => note(action, text("#rule"), text("#rule-text"), text("#before code"), text("#after code"),
    `${all("#diff .removed").length} removed`, all("#before svg .op").map((op) => op.textContent.replace("− ", "")).join(" "));

  noteFiring("open");
  for (const key of ["ArrowRight", "ArrowRight"]) {
    press(key);
    noteFiring(key);
  }
  press("Home");
  note("Home", text("#rule"));
  press("ArrowDown");
  noteFiring("ArrowDown");
  all("nav button").find((button) => button.title === "inner").click();
  note("click inner");
  press("ArrowUp");
  note("ArrowUp");
  document.querySelector("#find").value = "zero";
  press("Enter", document.querySelector("#find"));
  note("find zero");
  press("ArrowLeft");
  note("ArrowLeft");
  all("nav button")[0].click();
  note("click bookmark", text("#note"));
  seen.push(`markup: ${all("b").length}; failure: ${text("#failure").includes("it broke <b")}; errors: ${errors}\n`);
  document.body.appendChild(document.createElement("pre")).textContent = seen.join("\n");
}
