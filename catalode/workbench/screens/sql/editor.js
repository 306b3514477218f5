// Completes the names of views, and the columns of the views that the query names.
// Those names come as JSON in the attribute `data-views`, and never as code.
async function completeNames(id) {
  const CM = await import("nicegui-codemirror");
  await getElement(id).editorPromise;
  const views = JSON.parse(getHtmlElement(id).dataset.views);
  const option = (name, type, detail, boost) => ({ label: name.plain, apply: name.sql, type, detail, boost });
  const autocomplete = (context) => {
    const word = context.matchBefore(/\w*/);
    const place = CM.syntaxTree(context.state).resolveInner(context.pos, -1).name;
    if (/String|Comment|Number/.test(place) || (word.from == word.to && !context.explicit)) return null;
    const words = new Set(context.state.doc.toString().toLowerCase().match(/\w+/g));
    const named = views.filter((view) => words.has(view.plain));
    const columns = (named.length ? named : views).flatMap((view) => view.columns);
    const once = new Map(columns.map((it) => [it.plain, option(it, "property", it.type, 1)]));
    return { from: word.from, options: [...views.map((it) => option(it, "class", "view", 2)), ...once.values()] };
  };
  const source = CM.EditorState.languageData.of(() => [{ autocomplete }]);
  getElement(id).editor.dispatch({ effects: CM.StateEffect.appendConfig.of(source) });
  getElement(id).editor.focus();
}

function typeName(id, button) {
  const editor = getElement(id).editor;
  editor.dispatch(editor.state.replaceSelection(button.dataset.sql));
  editor.focus();
}
