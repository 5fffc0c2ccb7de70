import { TextField } from "../../../form/Fields";
import type { ModelForm } from "../fields";
import { useSession } from "../session";

/** What a file with no graph needs to run as a whole. */
export function OrderField({ form }: { form: ModelForm }) {
  if (useSession().model.graph !== null) return null;
  return (
    <div class="controls model-run-order">
      <TextField
        form={form}
        name="order"
        label="This file has no graph. Its layers in order, with the operators between them"
        placeholder="Such as quant, linear1, relu, linear2, sigmoid. A run guesses if it is blank."
      />
    </div>
  );
}
