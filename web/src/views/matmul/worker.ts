import { serveJobs } from "../tensor/work/serveJobs";
import { matmulJobs } from "./jobs";

serveJobs(matmulJobs);
