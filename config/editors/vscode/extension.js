// VS Code starts language servers only from an extension. docs/editors.md says how to install this one.
const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

// The server indexes the open folder, so it starts only once a file of one of its languages is open.
function startFor(document) {
  const settings = workspace.getConfiguration("xref");
  const languages = settings.get("languages");
  if (client || !languages.includes(document.languageId)) return;
  const [command, ...args] = settings.get("command");
  const documentSelector = languages.map((language) => ({ scheme: "file", language }));
  client = new LanguageClient("xref", "xref", { command, args }, { documentSelector });
  client.start();
}

exports.activate = (context) => {
  context.subscriptions.push(workspace.onDidOpenTextDocument(startFor));
  workspace.textDocuments.forEach(startFor);
};

exports.deactivate = () => client?.stop();
