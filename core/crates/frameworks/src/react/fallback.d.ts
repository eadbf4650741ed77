// React's types, for a project in which @types/react is not installed. `fallback.rs` appends the attributes of elements.

export = React;

declare namespace React {
  type Key = string | number | bigint;
  interface Attributes { key?: Key | null }
  interface RefObject<T> { current: T }
  interface MutableRefObject<T> { current: T }
  type RefCallback<T> = (instance: T | null) => void;
  type Ref<T> = RefCallback<T> | RefObject<T | null> | null;
  type ForwardedRef<T> = Ref<T>;
  interface RefAttributes<T> extends Attributes { ref?: Ref<T> }
  interface ClassAttributes<T> extends RefAttributes<T> {}

  interface ReactElement<P = unknown, T = any> { type: T; props: P; key: string | null }
  interface ReactPortal extends ReactElement { children: ReactNode }
  type ReactNode = ReactElement | string | number | bigint | Iterable<ReactNode> | ReactPortal | boolean | null | undefined;
  interface CSSProperties extends CSS.Properties {}
  type Dispatch<Action> = (action: Action) => void;
  type SetStateAction<State> = State | ((previous: State) => State);
  type EventHandler<Event> = (event: Event) => void;

  interface FunctionComponent<P = {}> { (props: P): ReactNode; displayName?: string }
  type FC<P = {}> = FunctionComponent<P>;
  type VoidFunctionComponent<P = {}> = FunctionComponent<P>;
  type VFC<P = {}> = FunctionComponent<P>;
  interface ForwardRefRenderFunction<T, P = {}> { (props: P, ref: ForwardedRef<T>): ReactNode }
  interface ExoticComponent<P = {}> { (props: P): ReactNode; readonly $$typeof: symbol }
  interface NamedExoticComponent<P = {}> extends ExoticComponent<P> { displayName?: string }
  interface ForwardRefExoticComponent<P> extends NamedExoticComponent<P> {}
  type MemoExoticComponent<T> = NamedExoticComponent<ComponentProps<T>> & { readonly type: T };
  type LazyExoticComponent<T> = ExoticComponent<ComponentProps<T>>;
  interface Context<T> { Provider: ExoticComponent<{ value: T }>; Consumer: ExoticComponent<{ children: (value: T) => ReactNode }> }

  class Component<P = {}, S = {}, Snapshot = any> { constructor(props: P); readonly props: P; render(): ReactNode }
  class PureComponent<P = {}, S = {}, Snapshot = any> extends Component<P, S> {}
  interface ComponentClass<P = {}, S = any> { new (props: P): Component<P, S> }
  type ComponentType<P = {}> = ComponentClass<P> | FunctionComponent<P>;
  type JSXElementConstructor<P> = ((props: P) => ReactNode) | (new (props: P) => Component<any>);
  type ElementType<P = any> = string | ComponentType<P>;

  type ComponentProps<T> = T extends JSXElementConstructor<infer P> ? P
    : T extends keyof JSX.IntrinsicElements ? JSX.IntrinsicElements[T] : {};
  type ComponentPropsWithRef<T> = ComponentProps<T>;
  type CustomComponentPropsWithRef<T> = ComponentProps<T>;
  type ComponentPropsWithoutRef<T> = ComponentProps<T>;
  type PropsWithRef<P> = P;
  type PropsWithoutRef<P> = P;
  type PropsWithChildren<P = unknown> = P & { children?: ReactNode };
  type DetailedHTMLProps<P, T> = P;

  interface DOMAttributes<T> extends HTMLAttributes<T> {}
  interface HTMLProps<T> extends AllHTMLAttributes<T> {}
  interface SVGAttributes<T> extends AllHTMLAttributes<"svg"> {}
  interface SVGProps<T> extends SVGAttributes<T> {}

  namespace JSX {
    interface Element extends ReactElement<any> {}
    type ElementType = React.ElementType;
    interface IntrinsicAttributes extends Attributes {}
    type LibraryManagedAttributes<C, P> = C extends { defaultProps: infer Defaults }
      ? Omit<P, keyof Defaults> & Partial<Pick<P, Extract<keyof P, keyof Defaults>>> : P;
  }
}
