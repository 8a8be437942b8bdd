import { draw } from "./chance.mjs";

const list = (text) => text.split(/\s*\|\s*/);

// No phrase shares a content word with the task or with the names of the tools that decide.
const ENGLISH = {
  who: list(`billing team | search team | mobile team | night shift | database group | security desk | design studio
    | support desk | network crew | payments squad | data platform group | Berlin office | Osaka office
    | hosting vendor | new contractor | finance office | identity team | warehouse staff | legal office | audit firm`),
  what: list(`rotated the staging certificates | moved two queues to the new cluster | reported slow invoice exports
    | rewrote the onboarding checklist | raised the cache size | found duplicate customer rows
    | asked for a longer backup window | archived the old dashboards | renewed the monitoring licence
    | saw a spike in login errors | patched the image resizer | postponed the load test | replaced a failing disk
    | shortened the session timeout | reviewed the refund flow | added an index on orders | cleaned up unused accounts
    | questioned the storage bill | restored a deleted bucket | upgraded the mail relay`),
  when: list(`on Monday | on Tuesday | on Wednesday | on Thursday | on Friday | over the weekend | late last night
    | early this morning | just after lunch | two weeks ago | during the outage drill | at the end of March`),
  gist: (who, what) => `the ${who} ${what}`,
  line: (who, what, when, ticket) => `The ${who} ${what} ${when}${ticket ? ` under ${ticket}` : ""}.`,
};

const CHINESE = {
  who: list("计费团队|搜索团队|移动端团队|夜班同事|数据库小组|安全部门|客服中心|网络运维组|杭州办公室|外包供应商"),
  what: list(`更换了测试环境的证书|把两个队列迁到了新集群|反映发票导出很慢|重写了入职清单|调大了缓存容量
    |发现了重复的客户数据|申请延长备份窗口|归档了旧的监控面板|发现登录错误突然增多|推迟了压力测试`),
  when: list("周一|周二|周三|周四|周五|上个周末|昨天深夜|今天一早"),
  gist: (who, what) => `${who}${what}`,
  line: (who, what, when) => `${who}${when}${what}。`,
};

/** `count` distinct one-sentence lines, each with a shorter retelling and, where asked for, a ticket of its own. */
export function writeNotes({ count, chinese, tickets }, seed) {
  const { who, what, when, gist, line } = chinese ? CHINESE : ENGLISH;
  return draw(count, who.length * what.length * when.length, seed, "notes").map((number) => {
    const parts = [
      who[number % who.length],
      what[Math.floor(number / who.length) % what.length],
      when[Math.floor(number / who.length / what.length)],
    ];
    const ticket = tickets ? `OPS-${1000 + number}` : undefined;
    return { text: line(...parts, ticket), gist: gist(...parts), ticket };
  });
}
