// A real OpenID Connect provider on loopback. Its sign-in form takes any password.
import { generateKeyPairSync } from "node:crypto";
import { createServer } from "node:http";
import Provider from "../../.oidc/node_modules/oidc-provider/lib/index.js";

const { client, accounts } = JSON.parse(process.argv[2]);
const key = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" });
const server = createServer().listen(0, "127.0.0.1", () => {
  const issuer = `http://127.0.0.1:${server.address().port}`;
  const provider = new Provider(issuer, {
    clients: [client],
    jwks: { keys: [key] },
    pkce: { required: () => true },
    claims: { email: ["email", "email_verified"], company: ["tenant", "staff_no"] },
    findAccount: (context, sub) => ({ accountId: sub, claims: () => ({ sub, ...accounts[sub] }) }),
  });
  server.on("request", provider.callback());
  console.log(issuer);
});
