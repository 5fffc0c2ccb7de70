import type { ComponentType } from "preact";
import { clickedAddress } from "../address/clickedLink";
import type { Navigation } from "../address/useAddress";
import { useFraming } from "../components/Framing";

/** In a lesson the address bar is the lesson's, so a view's links to itself go through `navigate`. */
export function keepingLinks(path: string, View: ComponentType<Navigation>) {
  return function FramedView(props: Navigation) {
    function followLink(event: MouseEvent) {
      const target = clickedAddress(event);
      if (target?.view !== path) return;
      event.preventDefault();
      props.navigate(target, { replace: false });
    }

    if (useFraming() !== "lesson") return <View {...props} />;
    return (
      <div onClick={followLink}>
        <View {...props} />
      </div>
    );
  };
}
