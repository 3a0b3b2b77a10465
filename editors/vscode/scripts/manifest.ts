// The packaged manifest: package.json plus what the server's command table says.

/** One entry of `emend tools`. */
export interface Command {
  name: string;
  title: string;
  description: string;
  inputSchema: object;
}

export interface Source {
  version: string;
  activationEvents: string[];
  contributes: object;
}

export function packagedManifest(source: Source, commands: Command[], buildVersion: string | undefined): object {
  return {
    ...source,
    // VS Code takes three numbers only, where a build may be "v1.2.3-4-gabcdef" or a bare commit.
    version: /^v?(\d+\.\d+\.\d+)/.exec(buildVersion ?? "")?.[1] ?? source.version,
    activationEvents: [...source.activationEvents, ...commands.map(({ name }) => `onCommand:emend.${name}`)],
    contributes: {
      ...source.contributes,
      languageModelTools: commands.map(({ name, title, description, inputSchema }) => ({
        name: `emend_${name}`,
        toolReferenceName: `emend_${name}`,
        displayName: title,
        userDescription: title,
        modelDescription: description,
        inputSchema,
        canBeReferencedInPrompt: true,
        tags: ["emend"],
      })),
    },
    scripts: undefined,
    prettier: undefined,
    dependencies: undefined,
    devDependencies: undefined,
  };
}
