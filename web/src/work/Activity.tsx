import type { ComponentChildren } from "preact";
import "./activity.css";
import type { Job } from "./jobs";
import { Progress } from "./Progress";
import type { JobReading, Runner } from "./useRunner";

/** The worker's progress, or why it has stopped. It floats, so that nothing moves when it shows. */
export function Activity<Name extends string, Own extends Record<string, Job<Name>>>(props: {
  runner: Runner<Name, Own>;
  label: string;
}) {
  const { heavy, work, halt, stop, resume } = props.runner;
  return (
    <div class="activity">
      {halt ? (
        <div>
          <span role="alert">{halt}</span>
          <button type="button" onClick={resume}>
            Try again
          </button>
        </div>
      ) : (
        heavy && <Progress label={props.label} work={work} onCancel={() => stop("Cancelled.")} />
      )}
    </div>
  );
}

/** A figure that the worker may still be computing. The last one stays, faded and usable. */
export function Awaited<Value>(props: {
  reading: JobReading<Value>;
  children(value: Value): ComponentChildren;
}) {
  const { value, ready } = props.reading;
  return (
    <div class="awaited" aria-busy={!ready}>
      {value !== undefined && props.children(value)}
    </div>
  );
}
