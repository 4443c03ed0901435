// Draws the fields that the server describes, and shows its refusals beside them.
import { button, element, fill } from "./dom.js";
import { fileButton, isScenario, project } from "./server.js";

let count = 0;

export class Form {
  constructor(fields, values = {}) {
    this.problem = element("p.problem", { role: "alert" });
    this.parts = fields.map(field => part(field, field.name in values ? values[field.name] : field.default));
    this.element = element("div.fields", {}, this.parts.map(each => each.element));
  }

  get values() {
    return Object.fromEntries(this.parts.map(each => [each.field.name, each.read()]));
  }

  /** A button that hands the values to `action`. Enter in any field presses the first such button. */
  submit(label, action, kind = ".primary") {
    const made = button(label, () => this.attempt(action), kind);
    this.element.onkeydown ??= event => {
      if (event.key === "Enter" && event.target.matches("input")) made.click();
    };
    return made;
  }

  async attempt(action) {
    this.show({});
    try {
      await action(this.values);
    } catch (error) {
      this.show(error);
    }
  }

  show({ message = "", field }) {
    const blamed = this.parts.find(each => each.field.name === field);
    this.problem.textContent = blamed ? "" : message;
    for (const each of this.parts) {
      each.problem.textContent = each === blamed ? message : "";
      each.control.setAttribute("aria-invalid", each === blamed);
    }
    blamed?.control.focus();
  }
}

function part(field, value) {
  const { control, read, more } = (CONTROLS[field.kind] ?? CONTROLS.text)(field, value);
  const title = field.unit ? `${field.label} (${field.unit})` : field.label;
  const help = field.help && element("small", {}, field.help), problem = element("p.problem", { role: "alert" });
  control.id = `field-${count++}`;
  let made;
  if (field.kind === "flag") {
    made = element("div.field.wide", {}, element("label", {}, control, " ", title), help, problem);
  } else if (control.matches(".options")) {
    made = element("fieldset.field.wide", {}, element("legend", {}, title), help, control, more, problem);
  } else {
    made = element("div.field", {}, element("label", { htmlFor: control.id }, title), control, help, more, problem);
  }
  return { field, element: made, control, read, problem };
}

const optionsOf = options => Object.entries(options).map(([value, text]) => element("option", { value }, text));
const ticked = control => [...control.querySelectorAll(":checked")].map(box => box.value);

function boxes(options, chosen) {
  return Object.entries(options).map(([value, text]) =>
    element("label", {}, element("input", { type: "checkbox", value, checked: chosen.includes(value) }), " ", text));
}

function dataFiles() {
  return Object.fromEntries(project.files.filter(file => !isScenario(file)).map(file => [file.name, file.name]));
}

const CONTROLS = {
  text(field, value) {
    const control = element("input", { value: Array.isArray(value) ? value.join(", ") : (value ?? "") });
    return { control, read: () => control.value };
  },
  flag(field, value) {
    const control = element("input", { type: "checkbox", checked: value });
    return { control, read: () => control.checked };
  },
  choice(field, value) {
    const control = element("select", {}, optionsOf(field.options));
    control.value = value ?? "";
    return { control, read: () => control.value };
  },
  choices(field, value) {
    const control = element("div.options", {}, boxes(field.options, value ?? []));
    return { control, read: () => ticked(control) };
  },
  file(field, value) {
    const control = element("select");
    function choose(name) {
      fill(control, optionsOf({ "": "None", ...dataFiles() }));
      control.value = name ?? "";
    }
    choose(value);
    return { control, read: () => control.value, more: fileButton("Add a file…", added => choose(added[0].name)) };
  },
  files(field, value) {
    const control = element("div.options", {}, boxes(dataFiles(), value ?? []));
    const add = added => fill(control, boxes(dataFiles(), [...ticked(control), ...added.map(file => file.name)]));
    return { control, read: () => ticked(control), more: fileButton("Add files…", add) };
  },
};
