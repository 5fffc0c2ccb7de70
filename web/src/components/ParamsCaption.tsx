import type { Params } from "zeropoint";
import { useCore } from "../core";
import { abbreviate, countOf } from "../drawing/text";

/** A tensor's type, scale and zero point in a few words. */
export function ParamsCaption({ params }: { params: Params }) {
  const zp = useCore();
  const { dtype, scale, zeroPoint } = params;
  if (typeof scale !== "number" || typeof zeroPoint !== "number") {
    return <>{`${dtype}, ${countOf([scale].flat().length, "scale")}`}</>;
  }
  return (
    <>
      {dtype}, <var>s</var> = {abbreviate(zp, scale, 8)}, <var>z</var> ={" "}
      {abbreviate(zp, zeroPoint, 10)}
    </>
  );
}
