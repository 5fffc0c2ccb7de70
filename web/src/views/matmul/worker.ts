import { serveJobs } from "../../work/serveJobs";
import { matmulJobs } from "./jobs";

serveJobs(matmulJobs);
