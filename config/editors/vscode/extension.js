// VS Code starts language servers only from an extension. docs/editors.md says how to install this one.
const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = () => {
  const settings = workspace.getConfiguration("xref");
  const [command, ...args] = settings.get("command");
  const documentSelector = settings.get("languages").map((language) => ({ scheme: "file", language }));
  client = new LanguageClient("xref", "xref", { command, args }, { documentSelector });
  return client.start();
};

exports.deactivate = () => client?.stop();
