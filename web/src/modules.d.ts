declare module "virtual:tutorial" {
  const tutorial: import("../tutorial.ts").Tutorial;
  export default tutorial;
}
