import { tensorJobs } from "./jobs";
import { serveJobs } from "./work/serveJobs";

serveJobs(tensorJobs);
