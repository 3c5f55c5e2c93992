import { pinnedManifest } from "../../host/catalogue.ts";
import { agentOf, isBaseline } from "../../job/job.ts";
import { trialsOfCell } from "../../job/plan.ts";
import { metricsOf, metricsSchema } from "../../metrics/document.ts";
import { talliesOf } from "../../store/tallies.ts";
import { findJob } from "../find-job.ts";
import { route } from "../route.ts";

export const metricsRoutes = [
  route({
    method: "get",
    path: "/v1/jobs/:id/metrics",
    summary: "Get a job's metrics",
    access: "read",
    answers: { 200: { description: "The metrics document; partial while the job runs.", schema: metricsSchema } },
    async handle({ env, param }) {
      const { job } = await findJob(env, param("id"));
      const { plan } = job;
      const manifest = await pinnedManifest(env, job.grading.benchmark);
      const selected = new Set(plan.scenarios);
      const metrics = metricsOf({
        cells: plan.cells.map((cell, index) => ({
          ...cell,
          planned: trialsOfCell(plan, index) * plan.scenarios.length,
          scripted: isBaseline(agentOf(job, cell).model),
        })),
        scenarios: manifest.scenarios.filter(({ id }) => selected.has(id)),
        tallies: await talliesOf(env.DB, job.id),
        plugin_pass_hat_k: manifest.rules.plugin_pass_hat_k,
      });
      return Response.json(metrics);
    },
  }),
];
