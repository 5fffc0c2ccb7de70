/** Controls bound to one link parameter each. */

import type { ComponentChildren } from "preact";
import { useId } from "preact/hooks";
import { useCore } from "../core";
import { isAmbiguousPair, pastedParams } from "./pastedParams";
import { type Feedback, type Form, isOn, type Patch } from "./useForm";

export interface FieldProps<Name extends string> {
  form: Form<Name>;
  name: NoInfer<Name>;
  label: ComponentChildren;
}

export function FieldFeedback({ id, feedback }: { id?: string; feedback: Feedback | undefined }) {
  return (
    <div id={id} class="feedback">
      {feedback?.problem && (
        <p class="problem" role="alert">
          {feedback.problem}
        </p>
      )}
      {feedback?.notes?.map((note) => (
        <p key={note} class="note">
          {note}
        </p>
      ))}
    </div>
  );
}

/** The attributes that tie a control to its label and its feedback. */
export function useControl(feedback: Feedback | undefined) {
  const id = useId();
  return {
    id,
    "aria-describedby": `${id}-feedback`,
    "aria-invalid": feedback?.problem !== undefined,
  };
}

interface TextFieldProps<Name extends string> extends FieldProps<Name> {
  placeholder?: string;
  /** Whether it may hold a scale for each channel or block. */
  perGroup?: boolean;
  /** Shown between the box and its feedback, such as a slider. */
  children?: ComponentChildren;
}

export function TextField<Name extends string>(props: TextFieldProps<Name>) {
  const { form, name } = props;
  const zp = useCore();
  const control = useControl(form.feedback[name]);

  function onPaste(event: ClipboardEvent) {
    const text = event.clipboardData?.getData("text/plain") ?? "";
    const fields = pastedParams(zp, name, text).filter(([field]) => field in form.values);
    if (fields.length === 0 || (props.perGroup && isAmbiguousPair(zp, text))) return;
    event.preventDefault();
    form.set(Object.fromEntries(fields) as Patch<Name>);
  }

  return (
    <div class="field">
      <label for={control.id}>{props.label}</label>
      <input
        {...control}
        onPaste={onPaste}
        type="text"
        name={name}
        autocomplete="off"
        autocapitalize="off"
        spellcheck={false}
        placeholder={props.placeholder}
        value={form.values[name]}
        onInput={(event) => setField(form, name, event.currentTarget.value, true)}
      />
      {props.children}
      <FieldFeedback id={control["aria-describedby"]} feedback={form.feedback[name]} />
    </div>
  );
}

export interface Option {
  value: string;
  title: string;
}

export function SelectField<Name extends string>(
  props: FieldProps<Name> & { options: readonly (Option | string)[]; disabled?: boolean },
) {
  const { form, name } = props;
  const control = useControl(form.feedback[name]);
  const value = form.values[name];
  const options = props.options.map((option) =>
    typeof option === "string" ? { value: option, title: option } : option,
  );
  // A link may hold another spelling, or a mistake; either stays visible.
  if (!options.some((option) => option.value === value)) options.push({ value, title: value });
  return (
    <div class="field">
      <label for={control.id}>{props.label}</label>
      <select
        {...control}
        name={name}
        value={value}
        disabled={props.disabled}
        onChange={(event) => setField(form, name, event.currentTarget.value)}
      >
        {options.map((option) => (
          <option key={option.value} value={option.value}>
            {option.title}
          </option>
        ))}
      </select>
      <FieldFeedback id={control["aria-describedby"]} feedback={form.feedback[name]} />
    </div>
  );
}

export function SwitchField<Name extends string>({ form, name, label }: FieldProps<Name>) {
  const control = useControl(form.feedback[name]);
  return (
    <div class="field switch">
      <label>
        <input
          {...control}
          type="checkbox"
          name={name}
          checked={isOn(form.values[name])}
          onChange={(event) => setField(form, name, event.currentTarget.checked ? "1" : "")}
        />
        <span>{label}</span>
      </label>
      <FieldFeedback id={control["aria-describedby"]} feedback={form.feedback[name]} />
    </div>
  );
}

export function setField<Name extends string>(
  form: Form<Name>,
  name: Name,
  text: string,
  continuous = false,
) {
  const patch: Partial<Record<Name, string>> = {};
  patch[name] = text;
  form.set(patch, { continuous });
}
