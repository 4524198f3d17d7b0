// The package has no types of its own. These are the parts that the test uses.
declare module "piston-client" {
  interface Reply {
    language?: string;
    run?: { stdout: string; stderr: string; output: string; code: number | null };
    message?: string;
  }

  export default function piston(options: { server: string }): {
    runtimes(): Promise<{ language: string }[]>;
    execute(language: string, source: string, options?: object): Promise<Reply>;
  };
}
