// The part of Midscene that midscene.mjs uses, so that it can be checked without installing Midscene.
declare module '@midscene/android' {
  export class AndroidDevice {
    constructor(serial: string, options: { remoteAdbPort: number });
    connect(): Promise<unknown>;
  }
  export class AndroidAgent {
    constructor(device: AndroidDevice, options: { cache?: { id: string } });
    launch(uri: string): Promise<void>;
    runYaml(yaml: string): Promise<unknown>;
    destroy(): Promise<void>;
  }
}

declare module '@midscene/core/yaml' {
  export function parseYamlScript(yaml: string): { android?: { launch?: string }; agent?: { cache?: { id: string } } };
}
