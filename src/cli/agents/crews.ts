import { codingAgents } from "../runtimes/crew.ts";
import type { Crew } from "./crew.ts";
import { ownAgent } from "./own-agent.ts";

export const CREWS: Crew[] = [ownAgent, codingAgents];
