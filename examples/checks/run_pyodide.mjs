// Run portable_check.py in Pyodide:  NODE_PATH=node_modules node examples/checks/run_pyodide.mjs FOLDER NAME
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";

const [folder, name] = process.argv.slice(2);
const pyodide = await createRequire(import.meta.url)("pyodide").loadPyodide();
for (const [place, root] of [["/project", fileURLToPath(new URL("../..", import.meta.url))], ["/models", folder]]) {
  pyodide.FS.mkdir(place);
  pyodide.FS.mount(pyodide.FS.filesystems.NODEFS, { root }, place);
}
pyodide.globals.set("name", name);
pyodide.runPython(`
import runpy, sys
sys.argv[1:] = ["/models", name]
runpy.run_path("/project/examples/checks/portable_check.py", run_name="__main__")
`);
