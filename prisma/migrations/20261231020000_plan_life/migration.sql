ALTER TABLE "Owner" ADD COLUMN "unwatched" BOOLEAN NOT NULL DEFAULT false;
ALTER TABLE "Plan" ADD COLUMN "armed" BOOLEAN NOT NULL DEFAULT false;
CREATE INDEX "Plan_armed_idx" ON "Plan"("armed");

-- A plan that was abandoned after a merge has left its hook or flag in Git.
UPDATE "Plan" SET "armed" = true
WHERE steps @? '$[*] ? (@.spec.purpose == "fix" && @.targets[*].pullRequest.state == "merged")'
  AND steps @? '$[*] ? (@.spec.purpose == "clean-up" && @.state != "merged" && @.state != "done")';

-- One loop now proves plans and cleans up after them.
UPDATE "Plan" SET "followAt" = now() WHERE "followAt" IS NULL AND ("armed" OR status = 'proving');
