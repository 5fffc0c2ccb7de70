import { serveJobs } from "../../work/serveJobs";
import { tensorJobs } from "./jobs";

serveJobs(tensorJobs);
