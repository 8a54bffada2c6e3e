// The script of the playground's workers.
import { expose } from "comlink";
import { Workspace } from "./workspace.js";

expose(new Workspace());
