"use strict";
// Groups ops into a tree of layers by their names, which converters write as paths.

// An op that was fused from several has all their names, with ";" between. The first one counts.
// PyTorch writes each step as "package.module.Class_attribute", and the package is left out.
function layerPath(name) {
  const [first, ...others] = name.split(";");
  const steps = first.split("/").filter((step) => step);
  // PyTorch's names end in ";" or ";N", and their last step is a layer. Elsewhere it is the op.
  const endsInLayer = others.length > 0 && /^\d*$/.test(others.at(-1));
  if (!endsInLayer) steps.pop();
  return steps.map((step) => step.replace(/^(\w+\.)+(?=[A-Z])/, ""));
}

// A layer has its `rows`, its parts' included, their time by device, and its `parts` by name.
function layerTree(rows) {
  const newLayer = (name) => ({ name, rows: [], us: 0, usByDevice: new Map(), parts: new Map() });
  const root = newLayer("");
  const count = (layer, row) => {
    layer.rows.push(row);
    layer.us += row.us;
    layer.usByDevice.set(row.op.device, (layer.usByDevice.get(row.op.device) ?? 0) + row.us);
  };
  for (const row of rows) {
    let layer = root;
    count(root, row);
    for (const step of layerPath(row.op.name)) {
      if (!layer.parts.has(step)) layer.parts.set(step, newLayer(step));
      layer = layer.parts.get(step);
      count(layer, row);
    }
  }
  return root;
}

// The parts of a layer. One whose ops are all in a single part is shown as one with that part.
function partsOf(layer) {
  return [...layer.parts.values()].map((part) => {
    while (part.parts.size === 1) {
      const [only] = part.parts.values();
      if (only.rows.length < part.rows.length) break;
      part = { ...only, name: `${part.name}/${only.name}` };
    }
    return part;
  });
}
